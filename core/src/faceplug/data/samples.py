"""What a dataset gives: samples with attributes, not yet decoded."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import attrs
from numpy.typing import ArrayLike

from faceplug.data.images import ImageSource
from faceplug.data.source import natural_key
from faceplug.support.arrays import Floats, as_classes, as_vectors
from faceplug.support.errors import FaceplugError, unknown


@attrs.frozen(eq=False)
class Sample:
    """One image and what is known of it.

    Attributes:
        name: names the image in messages, and sets its place in the natural order.
        image: whatever `faceplug.read_image` takes, or None for a sample that is only a vector. Nothing is decoded
            until it is needed.
        attributes: text under names such as `person`, `expression` or `light`.
        group: one person's samples that share it, such as a video's frames or a photo's copies, stay on one side of
            a split and count once in intervals and tests. By default it is the attribute `sequence`, if any.
        vector: the data set's own vector for it, if it has one.
    """

    name: str
    image: ImageSource | None
    attributes: Mapping[str, str]
    group: str | None = attrs.field(kw_only=True)
    vector: Floats | None = attrs.field(default=None, kw_only=True, repr=False)

    @group.default
    def _sequence(self) -> str | None:
        return self.attributes.get("sequence")


@attrs.frozen
class Skipped:
    """An image that could not be used: its `file`, and the `reason` in a few words."""

    file: str
    reason: str


@attrs.frozen
class Partition:
    """A data set's own split: which values of an attribute train, and which test.

    >>> Partition("sitting", train=("1",), test=("2",))  # doctest: +SKIP
    """

    attribute: str
    train: tuple[str, ...]
    test: tuple[str, ...]


@attrs.frozen(eq=False, repr=False)
class FaceSet:
    """The samples of a data set, and an account of everything else that was there.

    Attributes:
        samples: the images, in any order.
        skipped: the images that cannot be samples, each with its reason.
        passed_over: how many files and empty folders were not images.
        protocols: the set's own splits, by the name that `--protocol` takes. One called `given` is the default.
            A list of partitions is tested one after another, like folds.
        synthetic: whether the faces are drawn, so that results can say so.
        notes: anything else that a reader of the results should know.
        no_pictures: if the samples are only vectors, why they cannot be taken for pictures.
    """

    samples: Sequence[Sample]
    skipped: Sequence[Skipped] = ()
    passed_over: int = 0
    protocols: Mapping[str, Partition | Sequence[Partition]] = attrs.field(factory=dict)
    synthetic: bool = False
    notes: Sequence[str] = ()
    no_pictures: str = ""

    @classmethod
    def of(cls, samples: Any, labels: ArrayLike) -> "FaceSet":
        """From a list or stack of images, or a matrix with a vector in each row, and one label for each."""
        classes, numbers = as_classes(labels)
        vectors = as_vectors(samples)
        items = list(samples if vectors is None else vectors)
        if len(items) != len(numbers):
            raise FaceplugError(
                f"There are {len(items)} samples, but {len(numbers)} labels. Each row must be a sample."
            )
        people = [{"person": str(int(name) if isinstance(name, float) else name)} for name in classes[numbers].tolist()]
        made = [
            Sample(f"sample {at}", item, person)
            if vectors is None
            else Sample(f"sample {at}", None, person, vector=item)
            for at, (item, person) in enumerate(zip(items, people, strict=True))
        ]
        return cls(made, no_pictures="" if vectors is None else "For pictures, pass count x height x width.")

    def __repr__(self) -> str:
        return f"FaceSet({len(self.samples)} samples, {len(self.skipped)} skipped)"

    def limited(self, label: str, least: int | None, most: int | None) -> "FaceSet":
        """Only the classes with at least `least` images, and their first `most`. A group counts as one image."""
        if least is None and most is None:
            return self
        classes: dict[str | None, dict[object, list[Sample]]] = {}
        for sample in sorted(self.samples, key=lambda sample: natural_key(sample.name)):
            group = sample if sample.group is None else (sample.attributes.get("person"), sample.group)
            classes.setdefault(sample.attributes.get(label), {}).setdefault(group, []).append(sample)
        kept = [list(groups.values())[:most] for groups in classes.values() if len(groups) >= (least or 0)]
        if not kept:
            raise FaceplugError(
                f"No {label} has {least} images. The most is {max(map(len, classes.values()), default=0)}."
            )
        return attrs.evolve(self, samples=[sample for groups in kept for group in groups for sample in group])

    def where(self, conditions: Mapping[str, Collection[str]]) -> "FaceSet":
        """Only the samples that have one of the listed values for each of these attributes."""
        samples = self.samples
        for attribute, values in conditions.items():
            present = {sample.attributes[attribute] for sample in self.samples if attribute in sample.attributes}
            if not present:
                raise unknown("attribute", attribute, {name for sample in self.samples for name in sample.attributes})
            if absent := set(values) - present:
                raise unknown(attribute, min(absent), present)
            samples = [sample for sample in samples if sample.attributes.get(attribute) in values]
        return attrs.evolve(self, samples=samples)
