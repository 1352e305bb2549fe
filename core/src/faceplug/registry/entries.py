"""The lazy registry: entry points give the names, and a module is imported when its name is used."""

import functools
import importlib
import os
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path
from typing import Any

import attrs
import pluggy

from faceplug.registry import hooks
from faceplug.registry.loose import LooseFile
from faceplug.support.errors import FaceplugError, cause, unknown


@attrs.frozen(order=True)
class Entry:
    """One entry point, `KIND.NAME = module`, in the group `faceplug`."""

    kind: str
    name: str
    module: str
    distribution: str
    version: str = ""

    def load(self) -> Any:
        """The component class or method that this entry names."""
        try:
            if self.kind not in hooks.KINDS:
                raise unknown("kind", self.kind, hooks.KINDS)
            found = [item for item in _offers(self.module, self.kind) if item.name == self.name]
            if not found:
                raise FaceplugError(f"its hook faceplug_{self.kind}s offers nothing of that name")
            base = hooks.KINDS[self.kind]
            if not issubclass(found[0] if isinstance(found[0], type) else type(found[0]), base):
                raise FaceplugError(f"it is not a faceplug.{base.__name__}")
        except (Exception, SystemExit) as error:
            raise FaceplugError(
                f"The {self.kind} {self.name} from {self.distribution} cannot be loaded: {cause(error)}"
            ) from error
        return found[0]


def _offers(module_name: str, kind: str) -> list[Any]:
    return [item for offer in getattr(_register(module_name).hook, f"faceplug_{kind}s")() for item in offer]


@functools.cache
def _register(module_name: str) -> pluggy.PluginManager:
    """Each module has a manager to itself, so that one plugin's fault cannot reach another."""
    module = importlib.import_module(module_name)
    version = getattr(module, "FACEPLUG_API", None)
    if version != hooks.API_VERSION:
        stated = "does not set FACEPLUG_API" if version is None else f"is written for plugin API {version}"
        raise FaceplugError(f"it {stated}, and this faceplug has plugin API {hooks.API_VERSION}")
    manager = pluggy.PluginManager("faceplug")
    manager.add_hookspecs(hooks)
    manager.register(module)
    manager.check_pending()
    return manager


class Registry:
    """The installed components and methods, by kind and name."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        distinct: dict[tuple[str, str, str], Entry] = {}
        self.overlapping: set[str] = set()
        """Distributions that ship the same module, as the all-in-one and its members do."""
        for entry in sorted(entries):
            first = distinct.setdefault((entry.kind, entry.name, entry.module), entry)
            if first != entry:
                self.overlapping |= {first.distribution, entry.distribution}
        self.entries = list(distinct.values())

    def add_file(self, path: str | os.PathLike[str]) -> None:
        """Offer what one loose Python file implements, as if it were installed. This runs the file."""
        file = Path(path).expanduser()
        try:
            loose = LooseFile.read(file)
            loose.run()
            module_name = loose.module
            offered = [(kind, item.name) for kind in hooks.KINDS for item in _offers(module_name, kind)]
        except (Exception, SystemExit) as error:
            raise FaceplugError(f"The plugin {file} cannot be loaded: {cause(error)}") from error
        if not offered:
            raise FaceplugError(f"{file} offers nothing: it needs a @faceplug.hookimpl such as faceplug_coders.")
        # An edited file replaces its earlier self.
        self.entries = [
            entry for entry in self.entries if entry.module != module_name and entry.distribution != str(file)
        ]
        self.entries += [Entry(kind, name, module_name, str(file)) for kind, name in offered]

    def names(self, kind: str) -> list[str]:
        return sorted({entry.name for entry in self.entries if entry.kind == kind})

    def entry(self, kind: str, name: str) -> Entry:
        if kind not in hooks.KINDS:
            raise unknown("kind", kind, hooks.KINDS)
        found = [entry for entry in self.entries if (entry.kind, entry.name) == (kind, name)]
        if not found:
            others = " and a ".join(entry.kind for entry in self.entries if entry.name == name)
            error = unknown(kind, name, self.names(kind))
            raise FaceplugError(f"{error} {name} is a {others}.") if others else error
        if len(found) > 1:
            owners = " and ".join(f"{entry.distribution} ({entry.module})" for entry in found)
            raise FaceplugError(f"The {kind} {name} is offered by both {owners}. Uninstall one of them.")
        return found[0]

    def get(self, kind: str, name: str) -> Any:
        """The component class or method of that name."""
        return self.entry(kind, name).load()

    def working(self, kind: str) -> list[Any]:
        """Everything of one kind that loads. `faceplug plugins` reports the rest."""
        loaded = []
        for name in self.names(kind):
            try:
                loaded.append(self.get(kind, name))
            except FaceplugError:
                continue
        return loaded

    def default(self, kind: str, needed: str) -> Any:
        """The data set or method that declares itself the default. `needed` says what to pass if none does."""
        for candidate in self.working(kind):
            if candidate.default:
                return candidate
        raise FaceplugError(f"No default {kind} is installed: pass {needed}.")


@functools.cache
def installed() -> Registry:
    """The registry of this Python environment."""
    points = metadata.entry_points(group="faceplug")
    # Reading a distribution's name parses its whole README, so read each once.
    owners = {dist: (dist.name, dist.version) for dist in {point.dist for point in points} if dist}
    return Registry(
        Entry(*point.name.partition(".")[::2], point.module, *owners[point.dist]) for point in points if point.dist
    )
