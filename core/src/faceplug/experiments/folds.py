"""From a task's protocol to its folds: the splits of every repeat, each with its share of the seed."""

from collections.abc import Sequence

import attrs
import numpy as np

from faceplug.components.protocol import Protocol, SampleTable, Split
from faceplug.data.samples import FaceSet
from faceplug.registry.builder import create, create_from_text
from faceplug.registry.entries import installed
from faceplug.support.errors import FaceplugError, unknown
from faceplug.support.seeds import fit_seed, split_seed

DEFAULT_PROTOCOL = "random:0.5"
GIVEN = "given"
_TUNING_FOLDS = 3


@attrs.frozen(eq=False)
class Fold:
    """A split with its seed and, if anything is tuned, the splits within its training side."""

    split: Split
    seed: int
    inner: Sequence[Split] = ()
    shown: bool = False
    """Whether a report shows its probes, as it does for the first."""


def find_protocol(text: str, faces: FaceSet) -> Protocol:
    """The protocol that the text names: one of the data set's own splits, or an installed one."""
    names = installed().names("protocol")
    if text in faces.protocols:
        return create("protocol", GIVEN, split=text)
    if text.partition(":")[0] not in names:
        raise unknown("protocol", text, {*names, *faces.protocols})
    return create_from_text("protocol", text)


def make_folds(
    protocol: Protocol, table: SampleTable, repeats: int, seed: int, tuning: bool, generic: int = 0
) -> list[Fold]:
    """Every split of every repeat. They do not depend on the pipeline. `generic` samples follow the table's own."""
    folds, others = list[Fold](), len(table.samples) + np.arange(generic)
    for repeat in range(repeats):
        for at, split in enumerate(_splits(protocol, table, split_seed(seed, "split", repeat))):
            inner = _inner_splits(protocol, table, split, split_seed(seed, "tune", repeat, at)) if tuning else []
            split, *inner = (attrs.evolve(one, generic=others) for one in (split, *inner))
            folds.append(Fold(split, fit_seed(seed, repeat, at), inner, shown=not folds))
    return folds


def _splits(protocol: Protocol, table: SampleTable, seed: int) -> list[Split]:
    try:
        return protocol.checked_splits(table, seed)
    except FaceplugError as error:
        raise FaceplugError(f"The protocol {protocol.name} cannot split these images. {error}") from error


def _inner_splits(protocol: Protocol, table: SampleTable, split: Split, seed: int) -> list[Split]:
    """Cross-validation within a split's training side."""
    if split.pairs:
        raise FaceplugError("Options cannot be tuned on pairs. Sweep them on another list of pairs instead.")
    trained, labels = np.unique(table.labels[split.train], return_inverse=True)
    samples = [table.samples[at] for at in split.train]
    inside = SampleTable(samples, table.label, [table.classes[label] for label in trained], labels)
    if not protocol.tunes_itself:
        fewest = min(map(len, inside.groups_by_class()))
        protocol = create("protocol", "kfold", folds=min(max(fewest, 2), _TUNING_FOLDS))
    try:
        return [Split(split.train[one.train], split.train[one.test]) for one in _splits(protocol, inside, seed)]
    except FaceplugError as error:
        raise FaceplugError(f"The training images are too few for tuning. {error}") from error
