"""The two axes of a table: who competes, and on what."""

from collections.abc import Mapping, Sequence
from typing import Any

import attrs

from faceplug.components.citation import Citation
from faceplug.data.frames import Framing
from faceplug.data.samples import FaceSet
from faceplug.pipeline.pipeline import Pipeline


def assignments(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{path}={value}" for path, value in values.items())


@attrs.frozen(eq=False)
class Named:
    name: str
    swept: Mapping[str, str] = attrs.field(factory=dict, kw_only=True)
    """The values of the swept options that set it apart from its siblings."""

    @property
    def title(self) -> str:
        return f"{self.name} ({assignments(self.swept)})" if self.swept else self.name


@attrs.frozen(eq=False)
class Contender(Named):
    """A row of a table: a pipeline, or several among which cross-validation chooses."""

    candidates: Mapping[str, Pipeline]
    """By the values of the tuned options; the key is empty if nothing is tuned."""
    method: str | None = None
    citations: Sequence[Citation] = ()
    refusal: str = ""
    """Why there is no candidate."""
    latex: str = ""

    @property
    def framings(self) -> list[Framing]:
        return list(dict.fromkeys(pipeline.framing for pipeline in self.candidates.values()))


@attrs.frozen(eq=False)
class Task(Named):
    """A column of a table: a data set, what to recognise in it, and how to split it."""

    dataset: str | FaceSet | None = None
    options: Mapping[str, Any] = attrs.field(factory=dict)
    label: str = "person"
    protocol: str | None = None
    """None until the data set is open, if the user named none."""
    where: Mapping[str, Sequence[str]] = attrs.field(factory=dict)
    corrupt: str | None = None
    test: str | FaceSet | None = None
    generic: str | FaceSet | None = None
    min_images: int | None = None
    max_images: int | None = None
