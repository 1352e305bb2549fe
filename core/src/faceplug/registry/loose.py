"""Loose plugin files, which travel to workers together with the modules beside them that they import."""

import functools
import importlib
import sys
import tempfile
import types
from collections.abc import Mapping
from pathlib import Path

import attrs

from faceplug.registry.hooks import API_VERSION
from faceplug.support.sources import hash_of, reach, sources


@attrs.frozen
class LooseFile:
    path: Path
    source: bytes = attrs.field(repr=False)
    helpers: Mapping[str, bytes] = attrs.field(repr=False)
    """The sources beside it that it imports, by their paths from its folder."""

    @classmethod
    def read(cls, path: Path) -> "LooseFile":
        path, source, helpers = path.resolve(), path.read_bytes(), dict[str, bytes]()
        _search(path.parent)
        for place in reach([source]).own.values():
            if place.resolve().parent == path.parent:
                helpers |= sources(place)
        return cls(path, source, helpers)

    @property
    def module(self) -> str:
        return f"faceplug_file_{hash_of({**self.helpers, '': self.source})[:16]}"

    def run(self) -> None:
        """Make a module of it, once."""
        if self.module in LOOSE_FILES:
            return
        _search(self._helpers_folder())
        helpers = {name.partition("/")[0].removesuffix(".py") for name in self.helpers}
        edited = any(other.path == self.path for other in LOOSE_FILES.values())
        for name in [name for name in sys.modules if edited and name.partition(".")[0] in helpers]:
            del sys.modules[name]
        module = sys.modules[self.module] = types.ModuleType(self.module)
        # A loose file is written for the faceplug at hand, so it need not state a version.
        vars(module).update(__file__=str(self.path), FACEPLUG_API=API_VERSION)
        # Python's own cache would miss an edit of the same length within the same second.
        before, sys.dont_write_bytecode = sys.dont_write_bytecode, True
        try:
            exec(compile(self.source, self.path, "exec"), vars(module))
        finally:
            sys.dont_write_bytecode = before
        LOOSE_FILES[self.module] = self

    def _helpers_folder(self) -> Path:
        """Its own folder, unless this is a machine on which the helpers are not there."""
        folder = self.path.parent
        if all(
            (folder / name).is_file() and text in sources(folder / name).values() for name, text in self.helpers.items()
        ):
            return folder
        folder = Path(_scratch().name)
        for name, text in self.helpers.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(text)
        return folder


LOOSE_FILES: dict[str, LooseFile] = {}
"""Those that have run in this process, by their modules' names."""


def _search(folder: Path) -> None:
    """Let imports find a folder, but only after the libraries, which it must not hide."""
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    importlib.invalidate_caches()


@functools.cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory()
