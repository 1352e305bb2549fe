"""`faceplug plugins`."""

from pathlib import Path
from typing import Annotated, Any

import attrs
import typer

from faceplug.cli import flags
from faceplug.cli.terminal import complain, print_json, print_table, say
from faceplug.components.base import Component
from faceplug.components.method import Method
from faceplug.components.options import describe_type, plain_option
from faceplug.components.slots import NOT_OPTIONS, Slot
from faceplug.data.geometry import Size
from faceplug.registry.entries import Entry, installed
from faceplug.registry.hooks import KINDS
from faceplug.support.errors import FaceplugError, unknown


def name_argument(help: str) -> Any:
    return typer.Argument(help=f"NAME, KIND.NAME or KIND. {help}", autocompletion=flags.names_of(*KINDS))


def chosen_entries(name: str | None, files: list[Path] | None) -> list[Entry]:
    """Kind by kind, the plugins of that name or kind; without one, those in the loose files, or else all."""
    flags.load_plugins(files)
    entries = sorted(installed().entries, key=lambda entry: [*KINDS, entry.kind].index(entry.kind))
    if name is None:
        loose = {str(file.expanduser()) for file in files or ()}
        return [entry for entry in entries if not loose or entry.distribution in loose]
    if named := [entry for entry in entries if name in (entry.name, f"{entry.kind}.{entry.name}")]:
        return named
    kind, _, rest = name.partition(".")
    if kind in KINDS and rest:
        raise unknown(kind, rest, installed().names(kind))
    if name in KINDS:
        return [entry for entry in entries if entry.kind == name]
    if name.endswith(".py"):
        raise FaceplugError(f"A loose file goes after --plugin: --plugin {name}")
    raise unknown("plugin", name, {entry.name for entry in entries})


def plugins(
    name: Annotated[str | None, name_argument("A name shows its options and citation.")] = None,
    files: flags.Plugins = None,
    as_json: flags.Json = False,
) -> None:
    """List the installed components and methods, or show one."""
    registry = installed()
    listed = [facts_of(entry) for entry in chosen_entries(name, files)]
    if as_json:
        print_json({"plugins": listed})
    elif name and name not in KINDS:
        for facts in listed:
            _print_details(facts)
    else:
        rows = [
            (facts["kind"], facts["name"], facts["distribution"], facts["error"] or facts["summary"])
            for facts in listed
        ]
        print_table(rows, ("kind", "name", "distribution", "summary"))
    if registry.overlapping:
        complain(
            f"Warning: {', '.join(sorted(registry.overlapping))} share files, so removing one breaks the others. "
            "Uninstall them all, then install either the all-in-one distribution or its pieces."
        )


def facts_of(entry: Entry) -> dict[str, Any]:
    """What there is to say of a plugin, or why it cannot be loaded."""
    facts = {"kind": entry.kind, "name": entry.name, "distribution": entry.distribution}
    try:
        return facts | _declared(installed().get(entry.kind, entry.name))
    except Exception as error:  # such as an option whose type names nothing
        return facts | {"summary": "", "error": str(error)}


def _declared(loaded: Any) -> dict[str, Any]:
    return {
        "summary": loaded.summary(),
        "error": None,
        "citations": [str(citation) for citation in getattr(loaded, "citations", ())],
        "needs": sorted(getattr(loaded, "needs", ())),
        "gives": sorted(getattr(loaded, "gives", ())),
        "options": _method_parts(loaded) if isinstance(loaded, Method) else _options(loaded),
    }


def _options(cls: Any) -> list[dict[str, Any]]:
    if not (isinstance(cls, type) and issubclass(cls, Component)):
        return []
    return [
        {
            "name": field.name,
            "default": spec_text(slot.default) if slot else plain_option(field.default),
            "takes": _slot_text(slot) if slot else describe_type(field.type),
            "help": field.metadata.get("help", ""),
        }
        for field in attrs.fields(attrs.resolve_types(cls))
        for slot in [field.metadata.get("slot")]
    ]


def _method_parts(method: Method) -> list[dict[str, Any]]:
    parts = {
        "preprocess": spec_text(method.preprocess) if method.preprocess else None,
        "feature": spec_text(method.feature),
        "classifier": spec_text(method.classifier),
    }
    return [{"name": name, "default": part, "takes": "a name", "help": ""} for name, part in parts.items()]


def _slot_text(slot: Slot) -> str:
    if not slot.open:
        return f"this {slot.kind} only"
    what = f"{slot.kind}s joined by +" if slot.many else f"a {slot.kind}"
    return f"{what} that gives {' and '.join(sorted(slot.needs))}" if slot.needs else what


def spec_text(value: Any) -> str:
    """A value as `--set` spells it, and a component as `name(option=value)`."""
    match value:
        case None | bool():
            return str(value).lower()
        case dict():
            options = [f"{key}={spec_text(item)}" for key, item in value.items() if key not in NOT_OPTIONS]
            return f"{value.get('name', '')}({', '.join(options)})" if options else str(value["name"])
        case list() | tuple() if not isinstance(value, Size):
            return "+".join(map(spec_text, value)) or "none"
    return str(value)


def _print_details(facts: dict[str, Any]) -> None:
    say(f"{facts['kind']} {facts['name']} ({facts['distribution']}): {facts['error'] or facts['summary']}")
    for key in ("needs", "gives"):
        if facts.get(key):
            say(f"{key.capitalize()}: {', '.join(facts[key])}")
    for citation in facts.get("citations", ()):
        say(f"Cite: {citation}")
    if facts.get("options"):
        rows = [(one["name"], spec_text(one["default"]), one["takes"], one["help"]) for one in facts["options"]]
        print_table(rows, ("option", "default", "takes", "help"))
    say()
