"""What a protocol must do."""

import numpy as np

from faceplug.components.protocol import Protocol, SampleTable, Split
from faceplug.data.samples import Partition, Sample
from faceplug.support.errors import FaceplugError
from faceplug.testing.contract import Contract, NotCheckedError, require

contract = Contract()

_PEOPLE, _SHOTS = 6, 24


def _table(label: str, frames: int) -> SampleTable:
    """People with several expressions in two sittings, each shot being a sequence of `frames` images."""
    samples = [
        Sample(
            f"{person}/{shot}-{frame}",
            b"",
            {"person": f"p{person}", "expression": f"e{shot % 3}", "sitting": str(1 + 2 * shot // _SHOTS)},
            group=str(shot) if frames > 1 else None,
        )
        for person, shot, frame in np.ndindex(_PEOPLE, _SHOTS, frames)
    ]
    samples.sort(key=lambda sample: sample.attributes[label])
    classes, labels = np.unique([sample.attributes[label] for sample in samples], return_inverse=True)
    return SampleTable(samples, label, classes.tolist(), labels, {"given": Partition("sitting", ("1",), ("2",))})


def _suitable_table(protocol: Protocol, frames: int = 1) -> SampleTable:
    """A protocol may refuse a label, or need attributes that only its own data set has."""
    for label in ("person", "expression"):
        table = _table(label, frames)
        try:
            splits = list(protocol.splits(table, np.random.default_rng(0)))
        except FaceplugError as error:
            refusal = error
        else:
            require(all(isinstance(split, Split) for split in splits), "it gives something that is no faceplug.Split")
            return table
    raise NotCheckedError(f"It refuses the made-up samples that the checks use. {refusal}")


@contract
def no_test_image_trains(protocol: Protocol) -> None:
    """Give one or more faceplug.Split(train, test), as positions, with every class in training."""
    protocol.checked_splits(_suitable_table(protocol), 0)


@contract
def groups_stay_together(protocol: Protocol) -> None:
    """Choose among table.groups, not among samples; table.hold_out turns groups into a split."""
    protocol.checked_splits(_suitable_table(protocol, frames=5), 0)


@contract
def the_seed_fixes_the_splits(protocol: Protocol) -> None:
    """Draw all randomness from rng."""
    table = _suitable_table(protocol)
    first, second = (
        [(split.train.tolist(), split.test.tolist()) for split in protocol.checked_splits(table, 3)] for _ in range(2)
    )
    require(first == second, "the splits differ between two equal calls")
