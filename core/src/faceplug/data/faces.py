"""What a dataset gives: samples with attributes, not yet decoded."""

from collections.abc import Collection, Mapping, Sequence

import attrs

from faceplug.data.images import ImageSource
from faceplug.errors import unknown


@attrs.frozen(eq=False)
class Sample:
    """One image and what is known of it."""

    name: str
    """Names the image in messages, and sets its place in the natural order."""
    image: ImageSource
    attributes: Mapping[str, str]
    """Such as `person`, `expression` or `light`. Samples with one `sequence` never straddle a split."""


@attrs.frozen
class Skipped:
    """An image that could not be used, and why."""

    file: str
    reason: str


@attrs.frozen
class Partition:
    """A data set's own protocol: which values of an attribute train, and which test."""

    attribute: str
    train: tuple[str, ...]
    test: tuple[str, ...]


@attrs.frozen(eq=False)
class FaceSet:
    """The samples of a data set, and an account of everything else that was there."""

    samples: Sequence[Sample]
    skipped: Sequence[Skipped] = ()
    passed_over: int = 0
    """How many files and empty folders were not samples."""
    protocols: Mapping[str, Partition] = attrs.field(factory=dict)
    synthetic: bool = False

    def where(self, conditions: Mapping[str, Collection[str]]) -> "FaceSet":
        """Only the samples that have one of the listed values for each of these attributes."""
        samples = self.samples
        for attribute, values in conditions.items():
            present = {sample.attributes[attribute] for sample in self.samples if attribute in sample.attributes}
            if not present:
                raise unknown("attribute", attribute, {name for sample in self.samples for name in sample.attributes})
            for value in set(values) - present:
                raise unknown(attribute, value, present)
            samples = [sample for sample in samples if sample.attributes.get(attribute) in values]
        return attrs.evolve(self, samples=samples)
