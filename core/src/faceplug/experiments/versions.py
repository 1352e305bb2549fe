"""Which code gives a result: versions for the record, and a hash of the sources for the cache."""

import functools
import hashlib
import platform
import sys
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from faceplug.components.base import Component
from faceplug.components.slots import members
from faceplug.registry.entries import LOOSE_FILES, installed

_LIBRARIES = ("numpy", "scipy", "numba", "scikit-learn", "scikit-image", "pillow")


def versions(components: Iterable[Component]) -> dict[str, str]:
    """Of Python, the numerical libraries, and whatever provides these components or their members."""
    used = {(member.kind, member.name) for component in components for member in members(component)}
    entries = [entry for entry in installed().entries if (entry.kind, entry.name) in used]
    plugins = {entry.distribution: entry.version or _source_hash(entry.module)[:16] for entry in entries}
    return {"python": platform.python_version(), **_installed_versions(), **plugins}


def code_hash(components: Iterable[Component]) -> str:
    """Changes with any source of the core or of these components, so an edit counts without a new version."""
    classes = {cls for component in components for member in members(component) for cls in type(member).__mro__}
    packages = sorted({cls.__module__.partition(".")[0] for cls in classes if issubclass(cls, Component)})
    return hashlib.sha256(" ".join(map(_source_hash, packages)).encode()).hexdigest()


@functools.cache
def _installed_versions() -> dict[str, str]:
    found = {
        name: next(iter(metadata.distributions(name=name)), None) for name in (*_LIBRARIES, "faceplug", "faceplug-core")
    }
    return {name: distribution.version for name, distribution in found.items() if distribution}


@functools.cache
def _source_hash(package: str) -> str:
    if package in LOOSE_FILES:
        return hashlib.sha256(LOOSE_FILES[package][1]).hexdigest()
    module = sys.modules[package]
    folders, single = getattr(module, "__path__", ()), getattr(module, "__file__", None)
    files = sorted(file for folder in folders for file in Path(folder).rglob("*.py")) or [Path(single or "")]
    return hashlib.sha256(
        b"".join(file.read_bytes().replace(b"\r\n", b"\n") for file in files if file.is_file())
    ).hexdigest()
