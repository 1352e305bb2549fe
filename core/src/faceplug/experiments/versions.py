"""Which code and files give a result: versions for the record, and hashes for the cache."""

import functools
import platform
import uuid
from collections.abc import Iterable, Sequence
from importlib import metadata
from importlib.machinery import PathFinder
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


def code_hash(packages: Iterable[str]) -> str:
    """Changes with any source of these packages. It is the same on any machine that has them."""
    return hash_of({name: text for package in packages for name, text in _sources(package).items()})


def code_stamp(components: Sequence[Component]) -> list[Any]:
    """Changes with these components' sources, and with anything that they import on this machine.

    A class in a script or a notebook may depend on any variable there, so its stamp is never the same twice.
    """
    packages = packages_of(components)
    unknown = unimportable_modules(components) or any("<locals>" in cls.__qualname__ for cls in _classes(components))
    return [code_hash(packages), *map(_imports_stamp, packages), uuid.uuid4().hex if unknown else ""]


def packages_of(components: Sequence[Component]) -> list[str]:
    """The packages and loose files that define these components."""
    modules = {cls.__module__ for cls in _classes(components)} - unimportable_modules(components)
    return sorted({module.partition(".")[0] for module in modules})


def unimportable_modules(components: Sequence[Component]) -> set[str]:
    """Those of the components' modules that another process could not import, such as a script's."""
    plugins = {"faceplug", *(entry.module.partition(".")[0] for entry in installed().entries), *LOOSE_FILES}
    tops = {cls.__module__: cls.__module__.partition(".")[0] for cls in _classes(components)}
    return {
        name
        for name, top in tops.items()
        if top not in plugins and (top == "__main__" or not PathFinder.find_spec(top))
    }


def _classes(components: Iterable[Component]) -> set[type]:
    every = {cls for component in components for member in members(component) for cls in type(member).__mro__}
    return {cls for cls in every if issubclass(cls, Component)}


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
