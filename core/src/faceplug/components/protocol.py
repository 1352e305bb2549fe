"""Protocols: which samples train and which test."""

import functools
from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar

import attrs
import numpy as np
from numpy.typing import ArrayLike

from faceplug.components.base import Component
from faceplug.data.samples import FaceSet, Partition, Sample
from faceplug.support.arrays import Ints
from faceplug.support.errors import FaceplugError, some


@attrs.frozen(eq=False)
class PairList:
    """Pairs of samples: the positions `first` and `second`, whether they show the `same` person, and their `folds`.

    Each is an array with a value for each pair. Indexing the list picks some of the pairs.
    """

    first: Ints
    second: Ints
    same: np.ndarray
    folds: Ints

    def __getitem__(self, rows: Any) -> "PairList":
        return PairList(self.first[rows], self.second[rows], self.same[rows], self.folds[rows])

    @property
    def images(self) -> Ints:
        """The samples that are in any pair."""
        return np.union1d(self.first, self.second)


@attrs.frozen(eq=False)
class Split:
    """The samples that train and those that test, as positions in the data set.

    `references` are positions in `train`. If given, probes are matched against these alone, and only the other
    training samples fit the feature. A protocol that verifies gives `pairs` to train on and pairs to test. `generic` is
    filled in by faceplug.
    """

    train: Ints = attrs.field(converter=np.asarray)
    test: Ints = attrs.field(converter=np.asarray)
    references: Ints | None = None
    pairs: tuple[PairList, PairList] | None = None
    generic: Ints = attrs.field(factory=lambda: np.empty(0, int))


@attrs.frozen(eq=False, repr=False)
class SampleTable:
    """What a protocol may know of a data set: everything but the pixels.

    Attributes:
        samples: class by class, in natural order.
        label: the attribute that is to be recognised, such as `person`.
        classes: that attribute's values.
        labels: each sample's position in `classes`.
        partitions: the data set's own splits, by name.
    """

    samples: Sequence[Sample]
    label: str
    classes: Sequence[str]
    labels: Ints
    partitions: Mapping[str, Partition | Sequence[Partition]] = attrs.field(factory=dict)

    @functools.cached_property
    def groups(self) -> Ints:
        """Each sample's group, numbered from 0. A sample that names no group is one by itself."""
        numbers: dict[object, int] = {}
        keys = [
            at if sample.group is None else (sample.attributes.get("person"), sample.group)
            for at, sample in enumerate(self.samples)
        ]
        return np.array([numbers.setdefault(key, len(numbers)) for key in keys])

    def groups_by_class(self, at_least: int = 1) -> list[Ints]:
        """Each class's groups, in natural order. A class with fewer than `at_least` is an error."""
        groups = [np.unique(self.groups[self.labels == label]) for label in range(len(self.classes))]
        short = [
            f"{name} has {len(own)}" for name, own in zip(self.classes, groups, strict=True) if len(own) < at_least
        ]
        if short:
            noun = "images" if all(sample.group is None for sample in self.samples) else "sequences"
            raise FaceplugError(f"It needs at least {at_least} {noun} of each {self.label}, but {some(short)}.")
        return groups

    def values(self, attribute: str) -> np.ndarray:
        """Each sample's value of an attribute. A sample without it is an error."""
        for sample in self.samples:
            if attribute not in sample.attributes:
                raise FaceplugError(f"It needs each image's {attribute}, but {sample.name} has none.")
        return np.array([sample.attributes[attribute] for sample in self.samples])

    def hold_out(self, groups: ArrayLike) -> Split:
        """The split in which these groups test and all others train."""
        tested = np.isin(self.groups, groups)
        return Split(np.flatnonzero(~tested), np.flatnonzero(tested))


@attrs.frozen
class Protocol(Component):
    """Divides a data set into training and test samples. Subclasses implement `splits`.

    Users write a protocol as its name and then its options' values, in order and after colons: `kfold:5`.
    """

    kind = "protocol"

    open_set: ClassVar[bool] = False
    """Whether it leaves some classes out of training on purpose, so that their probes are strangers."""
    tunes_itself: ClassVar[bool] = False
    """Whether tuning splits the training samples with this protocol too, in place of plain folds."""

    @abstractmethod
    def splits(self, table: SampleTable, rng: np.random.Generator) -> Iterable[Split]:
        """The splits of one repeat. Draw all randomness from `rng`, and keep each group on one side."""

    def select(self, faces: FaceSet) -> FaceSet:
        """The samples that it will use, so that the others need not be read."""
        return faces

    def checked_splits(self, table: SampleTable, seed: int) -> list[Split]:
        """As `splits`, but refuses a split that would leak or that cannot be measured."""
        splits = list(self.splits(table, np.random.default_rng(seed)))
        if not splits:
            raise FaceplugError("It gives no split.")
        for split in splits:
            self._check(split, table)
        return splits

    def _check(self, split: Split, table: SampleTable) -> None:
        for side, use in ((split.train, "train on"), (split.test, "test")):
            if not side.size:
                raise FaceplugError(f"It leaves no image to {use}.")
            if side.ndim != 1 or side.dtype.kind not in "iu" or not 0 <= side.min() <= side.max() < len(table.samples):
                raise FaceplugError(f"The images to {use} must be a list of positions in the data set.")
        if split.pairs:  # lists of pairs often use an image in several folds
            return
        leaked = split.test[np.isin(table.groups[split.test], table.groups[split.train])]
        if len(leaked):
            name = table.samples[leaked[0]].name
            raise FaceplugError(f"It tests {name}, but also trains on that image or on another of its sequence.")
        untrained = np.setdiff1d(np.arange(len(table.classes)), table.labels[split.train])
        if len(untrained) and not self.open_set:
            names = some(table.classes[label] for label in untrained)
            raise FaceplugError(f"It leaves no training image of the {table.label} {names}.")
        if np.isin(table.labels[split.test], untrained).all():
            raise FaceplugError(f"It tests no {table.label} that it trains on.")
