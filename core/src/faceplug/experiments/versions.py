"""Which code and files give a result: versions for the record, and hashes for the cache."""

import functools
import platform
from collections.abc import Iterable
from importlib import metadata
from typing import Any

from faceplug.components.base import Component
from faceplug.components.slots import members
from faceplug.registry.entries import installed
from faceplug.registry.loose import LOOSE_FILES
from faceplug.support.sources import hash_of, installed_stamp, locate, reach, sources

_LIBRARIES = ("numpy", "scipy", "numba", "scikit-learn", "scikit-image", "pillow")


def versions(components: Iterable[Component]) -> dict[str, str]:
    """Of Python, the numerical libraries, and whatever provides these components or their members."""
    used = {(member.kind, member.name) for component in components for member in members(component)}
    entries = [entry for entry in installed().entries if (entry.kind, entry.name) in used]
    plugins = {entry.distribution: entry.version or entry.module[-16:] for entry in entries}
    return {"python": platform.python_version(), **_installed_versions(), **plugins}


def code_hash(components: Iterable[Component]) -> str:
    """Changes with any source of the core or of these components. It is the same on any machine that has them."""
    return hash_of({name: text for package in _packages(components) for name, text in _sources(package).items()})


def imports_stamp(components: Iterable[Component]) -> list[Any]:
    """Changes with anything that these components import on this machine, be it a helper module or a library."""
    return [_imports_stamp(package) for package in _packages(components)]


def _packages(components: Iterable[Component]) -> list[str]:
    classes = {cls for component in components for member in members(component) for cls in type(member).__mro__}
    return sorted({cls.__module__.partition(".")[0] for cls in classes if issubclass(cls, Component)})


@functools.cache
def _sources(package: str) -> dict[str, bytes]:
    if package in LOOSE_FILES:
        return {package: LOOSE_FILES[package].source}  # its name is a hash of its helpers too
    place = locate(package)
    return sources(place) if place else {}


@functools.cache
def _imports_stamp(package: str) -> tuple[list[str], list[tuple[int, int]]]:
    own, libraries = reach(_sources(package).values())
    return [hash_of(sources(place)) for place in own.values()], list(map(installed_stamp, libraries.values()))


@functools.cache
def _installed_versions() -> dict[str, str]:
    found = {
        name: next(iter(metadata.distributions(name=name)), None) for name in (*_LIBRARIES, "faceplug", "faceplug-core")
    }
    return {name: distribution.version for name, distribution in found.items() if distribution}
