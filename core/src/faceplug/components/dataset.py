"""Datasets: a name or a path to labelled images."""

from typing import ClassVar

import attrs

from faceplug.components.base import Component
from faceplug.data.samples import FaceSet
from faceplug.data.source import Source
from faceplug.support.errors import FaceplugError


@attrs.frozen
class Dataset(Component):
    """Lists labelled images without decoding them. Subclasses implement `read`, `fetch` or both."""

    kind = "dataset"

    default: ClassVar[bool] = False
    """Whether a run that names no data set uses this one."""
    downloads: ClassVar[bool] = False
    """Whether `fetch` uses the network; if so, the contracts do not call it."""
    priority: ClassVar[int] = 0
    """Layouts are tried from the highest priority down, so specific ones come before general ones."""

    @classmethod
    def recognises(cls, source: Source) -> bool:
        """Whether the file, folder or archive has this layout."""
        return False

    def read(self, source: Source) -> FaceSet:
        """The faces in a user's own copy."""
        raise FaceplugError(f"The data set {self.name} is not read from a path.")

    def fetch(self) -> FaceSet:
        """The faces of a set that can be drawn or downloaded."""
        raise FaceplugError(f"The data set {self.name} is read from your own copy: pass its path as --dataset.")
