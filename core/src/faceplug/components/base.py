"""What every component has: a name, a summary, and what it needs from and gives to its neighbours."""

import enum
import inspect
from abc import ABC
from collections.abc import Sequence, Set
from typing import ClassVar

import attrs

from faceplug.components.citation import Citation


class Trait(enum.StrEnum):
    """Something that one component gives and another needs. The value reads well in a message."""

    LABELS = "labelled signals"
    LABELLED_ATOMS = "labelled atoms"
    LINEAR_CLASSIFIER = "a linear classifier"
    WARM_START = "training from a given dictionary"
    WEIGHTS = "weighted coding"
    ERROR_TERM = "an error term"
    DENSE_CODES = "room for codes that use every atom"
    PARTS = "vectors in blocks or regions"


@attrs.frozen
class Component(ABC):
    """The base of every kind of plugin: a frozen attrs class whose fields are its options.

    Declare each field with `faceplug.option` or `faceplug.slot`. The docstring's first line is the summary.

    Attributes:
        name: what users call it.
        citations: the work that it comes from.
        needs: the traits that it needs of the slot that holds it.
        gives: the traits that it has.
    """

    kind: ClassVar[str]
    name: ClassVar[str]
    citations: ClassVar[Sequence[Citation]] = ()
    needs: ClassVar[Set[Trait]] = frozenset()
    gives: ClassVar[Set[Trait]] = frozenset()

    @classmethod
    def summary(cls) -> str:
        return inspect.cleandoc(cls.__doc__ or "").partition("\n")[0]
