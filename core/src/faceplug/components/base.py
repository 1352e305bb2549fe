"""What every component has: a name, a summary, and what it needs from and gives to its neighbours."""

import enum
import inspect
import os
from abc import ABC
from collections.abc import Sequence, Set
from pathlib import Path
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
    COSINES = "scores that are cosines"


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

    def files(self) -> list[Path]:
        """The files that its results depend on. Caches and galleries notice when their content changes.

        By default these are the files that its options name. A component with a model file gives that, and fetches
        it if need be.
        """
        values = attrs.asdict(self, recurse=False).values()
        listed = [item for value in values for item in (value if isinstance(value, tuple) else [value])]
        named = [Path(os.path.expanduser(item)) for item in listed if isinstance(item, str | Path)]  # noqa: PTH111
        folders = [
            item.expanduser() for item in listed if isinstance(item, Path)
        ]  # text such as "lab" may match by chance
        return list(
            filter(os.path.isfile, [*named, *(file for folder in folders for file in sorted(folder.rglob("*")))])
        )
