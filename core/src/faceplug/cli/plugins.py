"""`faceplug plugins`."""

from typing import Annotated, Any

import attrs
import typer

from faceplug.cli import flags
from faceplug.cli.terminal import complain, print_json, print_table, say
from faceplug.components.method import Method
from faceplug.components.options import describe_type, plain_option
from faceplug.components.slots import NOT_OPTIONS, Spec
from faceplug.errors import FaceplugError, unknown
from faceplug.plugins.hooks import KINDS
from faceplug.plugins.registry import Entry, installed


def plugins(
    name: Annotated[str | None, typer.Argument(help="NAME or KIND.NAME, to see its options and citation.")] = None,
    as_json: flags.Json = False,
) -> None:
    """List the installed components and methods, or show one."""
    registry = installed()
    entries = [entry for entry in registry.entries if name in (None, entry.name, f"{entry.kind}.{entry.name}")]
    if name and not entries:
        raise unknown("plugin", name, {entry.name for entry in registry.entries})
    entries.sort(key=lambda entry: [*KINDS, entry.kind].index(entry.kind))
    listed = [_facts(entry) for entry in entries]
    if as_json:
        print_json({"plugins": listed})
    elif name:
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


def _facts(entry: Entry) -> dict[str, Any]:
    facts = {"kind": entry.kind, "name": entry.name, "distribution": entry.distribution}
    try:
        loaded = installed().get(entry.kind, entry.name)
    except FaceplugError as error:
        return facts | {"summary": "", "error": str(error)}
    return facts | {
        "summary": loaded.summary(),
        "error": None,
        "citations": [str(citation) for citation in loaded.citations],
        "needs": sorted(getattr(loaded, "needs", ())),
        "gives": sorted(getattr(loaded, "gives", ())),
        "options": _method_parts(loaded) if isinstance(loaded, Method) else _options(loaded),
    }


def _options(cls: type) -> list[dict[str, Any]]:
    return [
        {
            "name": field.name,
            "default": _spec_text(slot.default) if slot else plain_option(field.default),
            "takes": f"a {slot.kind}" if slot else describe_type(field.type),
            "help": field.metadata.get("help", ""),
        }
        for field in attrs.fields(cls)
        for slot in [field.metadata.get("slot")]
    ]


def _method_parts(method: Method) -> list[dict[str, Any]]:
    parts = {
        "preprocess": "+".join(map(_spec_text, method.preprocess)) or None,
        "feature": _spec_text(method.feature),
        "classifier": _spec_text(method.classifier),
    }
    return [{"name": name, "default": part, "takes": "a name", "help": ""} for name, part in parts.items()]


def _spec_text(spec: Spec | Any) -> str:
    if not isinstance(spec, dict):
        return str(spec)
    options = [f"{key}={_spec_text(value)}" for key, value in spec.items() if key not in NOT_OPTIONS]
    return f"{spec.get('name', '')}({', '.join(options)})" if options else str(spec["name"])


def _print_details(facts: dict[str, Any]) -> None:
    say(f"{facts['kind']} {facts['name']} ({facts['distribution']}): {facts['error'] or facts['summary']}")
    for key in ("needs", "gives"):
        if facts.get(key):
            say(f"{key.capitalize()}: {', '.join(facts[key])}")
    for citation in facts.get("citations", ()):
        say(f"Cite: {citation}")
    if facts.get("options"):
        print_table((list(option.values()) for option in facts["options"]), ("option", "default", "takes", "help"))
    say()
