"""Which source files some code depends on, for the keys of caches. They are found by reading, not by importing."""

import hashlib
import importlib.util
import re
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

_IMPORT = re.compile(rb"(?:^|[;:])[ \t]*(?:from[ \t]+(\w+)[\w.]*[ \t]+import|import[ \t]+([\w., \t]+))", re.MULTILINE)
_LIBRARY_FOLDERS = ("site-packages", "dist-packages")


class Reach(NamedTuple):
    """What some code imports, directly or not. Both hold top-level modules by name."""

    own: dict[str, Path]
    """Code that may be edited at any time: a file, or a package's folder."""
    libraries: dict[str, Path]
    """Installed libraries, which are not followed further."""


def locate(name: str) -> Path | None:
    """The file or folder of a top-level module. None for the standard library, and for what cannot be found."""
    if name in sys.stdlib_module_names:
        return None
    module = sys.modules.get(name)
    spec = getattr(module, "__spec__", None) if module else importlib.util.find_spec(name)
    if spec and spec.submodule_search_locations:
        return Path(next(iter(spec.submodule_search_locations)))
    file = spec.origin if spec else getattr(module, "__file__", None)
    return Path(file) if file and Path(file).is_file() else None


def sources(place: Path) -> dict[str, bytes]:
    """The Python files of a module or package, by their paths from the folder that holds it."""
    files = sorted(filter(Path.is_file, place.rglob("*.py"))) if place.is_dir() else [place]
    return {file.relative_to(place.parent).as_posix(): file.read_bytes().replace(b"\r\n", b"\n") for file in files}


def reach(texts: Iterable[bytes]) -> Reach:
    """Everything that these sources import, apart from faceplug itself."""
    found, waiting, seen = Reach({}, {}), list(texts), {"faceplug"}
    while waiting:
        for name in sorted(_imported(waiting.pop()) - seen):
            seen.add(name)
            place = locate(name)
            if place and _is_library(place):
                found.libraries[name] = place
            elif place:
                found.own[name] = place
                waiting += sources(place).values()
    return found


def hash_of(files: Mapping[str, bytes]) -> str:
    hashes = [name.encode(errors="replace") + hashlib.sha256(text).digest() for name, text in sorted(files.items())]
    return hashlib.sha256(b"".join(hashes)).hexdigest()


def installed_stamp(place: Path) -> tuple[int, int]:
    """Changes whenever a library is installed again, at far less cost than a hash of it."""
    status = (place / "__init__.py" if (place / "__init__.py").exists() else place).stat()
    return status.st_size, status.st_mtime_ns


def _imported(text: bytes) -> set[str]:
    listed = [item.split() for one, many in _IMPORT.findall(text) for item in (one or many).split(b",")]
    return {words[0].partition(b".")[0].decode() for words in listed if words} - {""}


def _is_library(place: Path) -> bool:
    """A lone module among the libraries is cheap to read, and may be a plugin's helper."""
    return place.is_dir() and place.resolve().parent.name in _LIBRARY_FOLDERS
