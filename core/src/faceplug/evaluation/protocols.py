"""Protocols: which samples train and which test.

They deal out units. A unit is one image, or all the frames of one video sequence.
"""

import functools
import re
from collections.abc import Callable, Iterator, Mapping

import attrs
import numpy as np

from faceplug.arrays import Ints
from faceplug.data.faces import Partition
from faceplug.data.loading import Framed
from faceplug.errors import FaceplugError, some, unknown


@attrs.frozen(eq=False)
class Split:
    """Positions in the data set."""

    train: Ints
    test: Ints
    references: Ints | None = None
    """Positions in `train` of the only images to match against, if the protocol keeps those apart."""


class _Dealer:
    """A data set's units, and the ways to turn a choice of them into a split."""

    def __init__(self, data: Framed, protocol: str, rng: np.random.Generator) -> None:
        self.data, self.protocol, self.rng = data, protocol, rng
        numbers: dict[object, int] = {}
        keys = [sample.attributes.get("sequence", at) for at, sample in enumerate(data.faces.samples)]
        self.units = np.array([numbers.setdefault(key, len(numbers)) for key in keys])
        self.noun = "images" if len(numbers) == len(keys) else "sequences"

    def classes(self, at_least: int, shuffled: bool = True) -> list[Ints]:
        """Each class's units, at random or in natural order."""
        units = [np.unique(self.units[self.data.labels == label]) for label in range(len(self.data.classes))]
        short = [
            f"{name} has {len(own)}" for name, own in zip(self.data.classes, units, strict=True) if len(own) < at_least
        ]
        if short:
            raise FaceplugError(
                f"The protocol {self.protocol} needs at least {at_least} {self.noun} of each {self.data.label}, "
                f"but {some(short)}."
            )
        return [self.rng.permutation(own) for own in units] if shuffled else units

    def values(self, attribute: str) -> np.ndarray:
        """Each sample's value of an attribute that the protocol needs."""
        for sample in self.data.faces.samples:
            if attribute not in sample.attributes:
                raise FaceplugError(
                    f"The protocol {self.protocol} needs each image's {attribute}, but {sample.name} has none."
                )
        return np.array([sample.attributes[attribute] for sample in self.data.faces.samples])

    def testing(self, *units: Ints) -> Split:
        """These units test, and all others train."""
        tested = np.isin(self.units, np.concatenate(units))
        return Split(np.flatnonzero(~tested), np.flatnonzero(tested))


def _first(dealer: _Dealer, count: int) -> Iterator[Split]:
    yield dealer.testing(*(units[count:] for units in dealer.classes(count + 1, shuffled=False)))


def _random(dealer: _Dealer, amount: float) -> Iterator[Split]:
    if amount >= 1:
        yield dealer.testing(*(units[int(amount) :] for units in dealer.classes(int(amount) + 1)))
    else:
        counts = [(units, int(amount * len(units) + 0.5)) for units in dealer.classes(2)]
        yield dealer.testing(*(units[np.clip(count, 1, len(units) - 1) :] for units, count in counts))


def _kfold(dealer: _Dealer, folds: int) -> Iterator[Split]:
    if folds < 2:
        raise FaceplugError("The protocol kfold needs at least 2 folds.")
    units = np.concatenate(dealer.classes(folds))
    return (dealer.testing(units[fold::folds]) for fold in range(folds))


def _leave_one_out(dealer: _Dealer) -> Iterator[Split]:
    return map(dealer.testing, np.concatenate(dealer.classes(2, shuffled=False))[:, None])


def _leave_person_out(dealer: _Dealer) -> Iterator[Split]:
    if dealer.data.label == "person":
        raise FaceplugError(
            "The protocol leave-person-out needs a label other than the person: try --label expression."
        )
    people = dealer.values("person")
    return (dealer.testing(dealer.units[people == person]) for person in dict.fromkeys(people))


def _reference(dealer: _Dealer, count: int) -> Iterator[Split]:
    classes = dealer.classes(count + 2)
    split = dealer.testing(*(units[count + 1 :] for units in classes))
    references = np.isin(dealer.units[split.train], [units[count] for units in classes])
    yield attrs.evolve(split, references=np.flatnonzero(references))


def _open(dealer: _Dealer, count: int) -> Iterator[Split]:
    classes = dealer.classes(count + 1)
    if len(classes) < 3:
        raise FaceplugError(
            f"The protocol open needs at least 3 classes, to leave one out, but there are {len(classes)}."
        )
    strangers = set(dealer.rng.permutation(len(classes))[: max(1, len(classes) // 4)].tolist())
    yield dealer.testing(*(units if label in strangers else units[count:] for label, units in enumerate(classes)))


def _one_per_cell(dealer: _Dealer) -> Iterator[Split]:
    cells: dict[tuple[str, str], dict[int, None]] = {}
    for unit, person, expression in zip(
        dealer.units, dealer.values("person"), dealer.values("expression"), strict=True
    ):
        cells.setdefault((person, expression), {})[unit] = None
    tested = [dealer.rng.choice(list(units)) for units in cells.values() if len(units) > 1]
    if not tested:
        raise FaceplugError(
            f"The protocol one-per-cell needs 2 or more {dealer.noun} of a person with one expression, but there "
            "is only 1 of each. Try leave-person-out."
        )
    yield dealer.testing(np.array(tested))


def _partition(dealer: _Dealer, partition: Partition) -> Iterator[Split]:
    values = dealer.values(partition.attribute)
    yield Split(np.flatnonzero(np.isin(values, partition.train)), np.flatnonzero(np.isin(values, partition.test)))


_TUNING_FOLDS = 3
_COUNT = r"0*[1-9][0-9]{0,8}"
# name: (function, the pattern of its argument, how it is written)
_PROTOCOLS: dict[str, tuple[Callable[..., Iterator[Split]], str, str]] = {
    "first": (_first, _COUNT, "first:N, with N training images of each class"),
    "random": (_random, rf"{_COUNT}|0?\.0*[1-9][0-9]*", "random:N with a count, or with a share such as 0.5"),
    "kfold": (_kfold, _COUNT, "kfold:K, with K folds"),
    "reference": (_reference, _COUNT, "reference:N, with N images of each class to train on"),
    "open": (_open, _COUNT, "open:N, with N training images of each enrolled class"),
    "one-per-cell": (_one_per_cell, "", "one-per-cell, without a number"),
    "leave-one-out": (_leave_one_out, "", "leave-one-out, without a number"),
    "leave-person-out": (_leave_person_out, "", "leave-person-out, without a number"),
}


class Protocol:
    """A protocol by its text, such as `first:5`. The text is checked before any image is read.

    Args:
        own: the data set's own protocols, by name.
    """

    def __init__(self, text: str, own: Mapping[str, Partition]) -> None:
        self.text = text
        name, _, argument = text.partition(":")
        self._deal: Callable[[_Dealer], Iterator[Split]]
        if text in own:
            self._deal = functools.partial(_partition, partition=own[text])
        elif name in _PROTOCOLS:
            deal, pattern, usage = _PROTOCOLS[name]
            if not re.fullmatch(pattern, argument):
                raise FaceplugError(f"The protocol {text!r} should be written {usage}.")
            numbers = [float(argument) if "." in argument else int(argument)] if argument else []
            self._deal = lambda dealer: deal(dealer, *numbers)
        else:
            raise unknown("protocol", text, [*_PROTOCOLS, *own])

    def splits(self, data: Framed, seed: int) -> list[Split]:
        """One repeat's splits. Every class trains in each, except under `open`."""
        splits = list(self._deal(_Dealer(data, self.text, np.random.default_rng(seed))))
        for split in splits:
            untrained = sorted(set(range(len(data.classes))) - set(data.labels[split.train].tolist()))
            if untrained and not self.text.startswith("open:"):
                names = some(data.classes[label] for label in untrained)
                raise FaceplugError(f"The protocol {self.text} leaves no training image of the {data.label} {names}.")
            if not len(split.test):
                raise FaceplugError(f"The protocol {self.text} leaves no image to test.")
        return splits

    def inner_splits(self, data: Framed, split: Split, seed: int) -> list[Split]:
        """Cross-validation within a split's training side, of the same kind where people are left out."""
        present, labels = np.unique(data.labels[split.train], return_inverse=True)
        faces = attrs.evolve(data.faces, samples=[data.faces.samples[at] for at in split.train])
        inside = attrs.evolve(data, faces=faces, labels=labels, classes=[data.classes[label] for label in present])
        folds = np.clip(
            min(map(len, _Dealer(inside, self.text, np.random.default_rng(seed)).classes(1))), 2, _TUNING_FOLDS
        )
        inner = Protocol(self.text if self.text == "leave-person-out" else f"kfold:{folds}", {})
        try:
            return [Split(split.train[fold.train], split.train[fold.test]) for fold in inner.splits(inside, seed)]
        except FaceplugError as error:
            raise FaceplugError(f"The training images are too few for tuning. {error}") from error
