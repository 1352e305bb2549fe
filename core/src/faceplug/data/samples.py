"""What a dataset gives: samples with attributes, not yet decoded."""

from collections.abc import Collection, Mapping, Sequence

import attrs

from faceplug.data.images import ImageSource
from faceplug.support.errors import unknown


@attrs.frozen(eq=False)
class Sample:
    """One image and what is known of it.

    Attributes:
        name: names the image in messages, and sets its place in the natural order.
        image: whatever `faceplug.read_image` takes. Nothing is decoded until it is needed.
        attributes: text under names such as `person`, `expression` or `light`.
        group: one person's samples that share it, such as a video's frames or a photo's copies, stay on one side of
            a split and count once in intervals and tests. By default it is the attribute `sequence`, if any.
    """

    name: str
    image: ImageSource
    attributes: Mapping[str, str]
    group: str | None = attrs.field(kw_only=True)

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


@attrs.frozen(eq=False)
class FaceSet:
    """The samples of a data set, and an account of everything else that was there.

    Attributes:
        samples: the images, in any order.
        skipped: the images that cannot be samples, each with its reason.
        passed_over: how many files and empty folders were not images.
        protocols: the set's own splits, by the name that `--protocol` takes. One called `given` is the default.
        synthetic: whether the faces are drawn, so that results can say so.
        notes: anything else that a reader of the results should know.
    """

    samples: Sequence[Sample]
    skipped: Sequence[Skipped] = ()
    passed_over: int = 0
    protocols: Mapping[str, Partition] = attrs.field(factory=dict)
    synthetic: bool = False
    notes: Sequence[str] = ()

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
