"""The standard protocols. They deal out groups, and a group is one image unless the data set says otherwise."""

from collections.abc import Iterator

import attrs
import numpy as np
from attrs.validators import ge, gt
from numpy.random import Generator

import faceplug
from faceplug import FaceplugError, Ints, Protocol, SampleTable, Split, option

FACEPLUG_API = 1


def _shuffled(table: SampleTable, at_least: int, rng: Generator) -> list[Ints]:
    return [rng.permutation(groups) for groups in table.groups_by_class(at_least)]


@attrs.frozen
class First(Protocol):
    """Trains on each class's first images in natural order, and tests on the rest."""

    name = "first"

    count: int = option(5, "How many images of each class train.", ge(1))

    def splits(self, table: SampleTable, rng: Generator) -> Iterator[Split]:
        yield table.hold_out(np.concatenate([own[self.count :] for own in table.groups_by_class(self.count + 1)]))


@attrs.frozen
class Random(Protocol):
    """Trains on images of each class that are drawn at random, and tests on the rest."""

    name = "random"

    amount: float = option(0.5, "How many images of each class train, or below 1, what share of them.", gt(0))

    def __attrs_post_init__(self) -> None:
        if self.amount > 1 and self.amount % 1:
            raise FaceplugError(f"{self.amount} is neither a count nor a share such as 0.5.")

    def splits(self, table: SampleTable, rng: Generator) -> Iterator[Split]:
        classes = _shuffled(table, max(int(self.amount), 1) + 1, rng)
        yield table.hold_out(np.concatenate([own[self._trained(len(own)) :] for own in classes]))

    def _trained(self, available: int) -> int:
        if self.amount >= 1:
            return int(self.amount)
        return min(max(int(self.amount * available + 0.5), 1), available - 1)


@attrs.frozen
class KFold(Protocol):
    """Tests on each fold in turn, and trains on the others. Every fold holds every class."""

    name = "kfold"

    folds: int = option(5, "The number of folds.", ge(2))

    def splits(self, table: SampleTable, rng: Generator) -> Iterator[Split]:
        groups = np.concatenate(_shuffled(table, self.folds, rng))
        return (table.hold_out(groups[fold :: self.folds]) for fold in range(self.folds))


@attrs.frozen
class LeaveOneOut(Protocol):
    """Tests on each image in turn, and trains on all the others."""

    name = "leave-one-out"

    def splits(self, table: SampleTable, rng: Generator) -> Iterator[Split]:
        return map(table.hold_out, np.concatenate(table.groups_by_class(2)))


@attrs.frozen
class LeavePersonOut(Protocol):
    """Tests on each person in turn, and trains on all the others. The label must be something else than the person."""

    name = "leave-person-out"
    tunes_itself = True

    def splits(self, table: SampleTable, rng: Generator) -> Iterator[Split]:
        if table.label == "person":
            raise FaceplugError("It needs a label other than the person: try --label expression.")
        people = table.values("person")
        return (table.hold_out(table.groups[people == person]) for person in dict.fromkeys(people))


@attrs.frozen
class OnePerCell(Protocol):
    """Tests on one image of each person with each expression, where there are two or more, and trains on the rest."""

    name = "one-per-cell"

    def splits(self, table: SampleTable, rng: Generator) -> Iterator[Split]:
        cells: dict[tuple[str, str], set[int]] = {}
        for group, *cell in zip(table.groups, table.values("person"), table.values("expression"), strict=True):
            cells.setdefault(tuple(cell), set()).add(group)
        tested = [rng.choice(sorted(groups)) for groups in cells.values() if len(groups) > 1]
        if not tested:
            raise FaceplugError(
                "It needs 2 or more images or sequences of a person with one expression, but there is only 1 of each. "
                "Try leave-person-out."
            )
        yield table.hold_out(tested)


@attrs.frozen
class Reference(Protocol):
    """Fits the feature on some images of each class, and matches the probes against one further image alone."""

    name = "reference"

    count: int = option(5, "How many images of each class fit the feature.", ge(1))

    def splits(self, table: SampleTable, rng: Generator) -> Iterator[Split]:
        classes = _shuffled(table, self.count + 2, rng)
        split = table.hold_out(np.concatenate([own[self.count + 1 :] for own in classes]))
        references = np.isin(table.groups[split.train], [own[self.count] for own in classes])
        yield Split(split.train, split.test, np.flatnonzero(references))


@attrs.frozen
class Open(Protocol):
    """Leaves a quarter of the classes out of training, so that their images test as strangers."""

    name = "open"
    open_set = True

    count: int = option(5, "How many images of each of the other classes train.", ge(1))

    def splits(self, table: SampleTable, rng: Generator) -> Iterator[Split]:
        classes = _shuffled(table, self.count + 1, rng)
        if len(classes) < 3:
            raise FaceplugError(f"It needs at least 3 classes, to leave one out, but there are {len(classes)}.")
        strangers = set(rng.permutation(len(classes))[: max(1, len(classes) // 4)].tolist())
        tested = [own if label in strangers else own[self.count :] for label, own in enumerate(classes)]
        yield table.hold_out(np.concatenate(tested))


@attrs.frozen
class Given(Protocol):
    """A split that comes with the data set."""

    name = "given"
    open_set = True  # people who are only on its test side are strangers

    split: str = option("given", "Which of the data set's own splits to use.")

    def splits(self, table: SampleTable, rng: Generator) -> Iterator[Split]:
        if self.split not in table.partitions:
            others = ", ".join(table.partitions) or "none"
            raise FaceplugError(f"The data set has no split called {self.split}. Its own splits: {others}.")
        own = table.partitions[self.split]
        for partition in [own] if isinstance(own, faceplug.Partition) else own:
            values = np.array([sample.attributes.get(partition.attribute, "") for sample in table.samples])
            yield Split(
                np.flatnonzero(np.isin(values, partition.train)), np.flatnonzero(np.isin(values, partition.test))
            )


@faceplug.hookimpl
def faceplug_protocols() -> list[type[Protocol]]:
    return [First, Random, KFold, LeaveOneOut, LeavePersonOut, OnePerCell, Reference, Open, Given]
