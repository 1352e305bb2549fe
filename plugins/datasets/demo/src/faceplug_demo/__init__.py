"""Synthetic faces, so that the first run and the tests need no download."""

import functools

import attrs
from attrs.validators import ge

import faceplug
from faceplug import FaceSet, Sample, option
from faceplug_demo.drawing import EXPRESSIONS, LIGHTS, draw

FACEPLUG_API = 1

MAX_IMAGES = 250_000


@attrs.frozen
class Demo(faceplug.Dataset):
    """Synthetic colour heads, drawn from a seed. Good for trying things, not for accuracy claims."""

    name = "demo"
    default = True

    people: int = option(20, "How many people to draw.", ge(2))
    images: int = option(12, "How many images of each.", ge(1))
    seed: int = option(0, "Another seed draws other people.", ge(0))

    def __attrs_post_init__(self) -> None:
        if self.people * self.images > MAX_IMAGES:
            raise faceplug.FaceplugError(f"{self.people * self.images} images are more than the limit of {MAX_IMAGES}.")

    def fetch(self) -> FaceSet:
        shots = [(person, shot) for person in range(self.people) for shot in range(self.images)]
        return FaceSet([self._sample(person, shot) for person, shot in shots], synthetic=True)

    def _sample(self, person: int, shot: int) -> Sample:
        expression = list(EXPRESSIONS)[shot % len(EXPRESSIONS)]
        light = list(LIGHTS)[(shot + person) % len(LIGHTS)]
        name = f"synthetic{person + 1:02}"
        image = functools.partial(draw, self.seed, person, shot, expression, light)
        return Sample(f"{name}/{shot + 1}", image, {"person": name, "expression": expression, "light": light})


@faceplug.hookimpl
def faceplug_datasets() -> list[type[faceplug.Dataset]]:
    return [Demo]
