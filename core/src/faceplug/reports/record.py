"""What lets others repeat and credit a comparison: its record and its BibTeX."""

import re
import unicodedata
from pathlib import Path
from typing import Any

import attrs
import tomli_w

from faceplug.components.base import Component
from faceplug.components.citation import Citation
from faceplug.components.slots import describe, members, value_text
from faceplug.data.samples import FaceSet
from faceplug.experiments.axes import Contender, Task
from faceplug.experiments.columns import InMemory
from faceplug.experiments.config import RECORD_FORMAT, TaskKeys
from faceplug.experiments.grid import Grid
from faceplug.registry.devices import CPU
from faceplug.registry.entries import installed
from faceplug.registry.loose import LOOSE_FILES
from faceplug.reports.escaping import latex


def record(comparison: Grid) -> str:
    """A configuration with every option resolved, so that a change of defaults does not change it."""
    plan = comparison.plan
    config = {
        "repeats": plan.repeats,
        "seed": plan.seed,
        "device": plan.device.name if plan.device else CPU,
        "record": {
            "format": RECORD_FORMAT,
            "versions": comparison.versions,
            "data": comparison.digests,
            "plugins": _loose_plugins(comparison),
        },
        "latex": attrs.asdict(plan.latex),
        "datasets": [_dataset(comparison, task) for task in plan.tasks],
        "methods": [_method(row) for row in plan.contenders],
    }
    return "# To run this again: faceplug compare --config record.toml\n" + tomli_w.dumps(_spelled(config))


def _method(row: Contender) -> dict[str, Any]:
    candidates = {choice: pipeline.spec for choice, pipeline in row.candidates.items()}
    entry = {"name": row.name, "method": row.method, "swept": row.swept, "refusal": row.refusal, "latex": row.latex}
    return {key: value for key, value in (entry | {"candidates": candidates}).items() if value}


def _dataset(comparison: Grid, task: Task) -> dict[str, Any]:
    options = {key: _absolute(value) if key == "path" else value for key, value in task.options.items()}
    entry: dict[str, Any] = {"name": task.name, "dataset": task.dataset, "set": options}
    entry |= {key: getattr(task, key) for key in (*attrs.fields_dict(TaskKeys), "swept")}
    entry |= {key: _absolute(entry[key]) for key in ("dataset", "test", "generic") if entry[key] is not None}
    for result in comparison.results(task)[:1]:
        reader, protocol, *corruption = result.setting
        entry["dataset"] = entry["dataset"] or reader.name
        options |= _values(reader)
        if task.protocol not in result.data.partitions:
            entry["protocol"] = _as_text(str(task.protocol), protocol)
        if corruption:
            entry["corrupt"] = _as_text(str(task.corrupt), corruption[0])
    return {key: value for key, value in entry.items() if value}


def _values(component: Component) -> dict[str, Any]:
    """Its options, with paths that hold from any folder."""
    paths = {
        name: _absolute(value)
        for name, value in attrs.asdict(component, recurse=False).items()
        if isinstance(value, Path)
    }
    return {name: value for name, value in describe(component).items() if name != "name"} | paths


def _as_text(text: str, component: Component) -> str:
    """`NAME:VALUE` as the user wrote it, with the values of the options that they left out."""
    values = _values(component)
    written = text.split(":", len(values))[1:]
    kept = [
        value if isinstance(getattr(component, name), Path) else own
        for (name, value), own in zip(values.items(), written, strict=False)
    ]
    return ":".join([component.name, *kept, *map(value_text, list(values.values())[len(written) :])])


def _absolute(dataset: Any) -> str:
    if isinstance(dataset, FaceSet):  # running the record then says that there is no such data set
        return InMemory.name
    path = Path(dataset).expanduser()
    return str(path.resolve()) if path.exists() else str(dataset)


def _loose_plugins(comparison: Grid) -> dict[str, str]:
    """For each component that is not installed, its loose file. It is empty if a script defined it."""
    entries = {(entry.kind, entry.name): entry for entry in installed().entries}
    pipelines = [pipeline for row in comparison.plan.contenders for pipeline in row.candidates.values()]
    settings = [part for result in comparison.results() for part in result.setting if not isinstance(part, InMemory)]
    loose = {}
    for part in [*(member for pipeline in pipelines for member in list(members(pipeline))[1:]), *settings]:
        entry = entries.get((part.kind, part.name))
        if entry is None or entry.module in LOOSE_FILES:
            loose[f"{part.kind}.{part.name}"] = str(LOOSE_FILES[entry.module].path) if entry else ""
    return loose


def _spelled(value: Any) -> Any:
    """TOML has no null; options read the word."""
    if isinstance(value, dict):
        return {key: _spelled(item) for key, item in value.items()}
    return [_spelled(item) for item in value] if isinstance(value, list | tuple) else "none" if value is None else value


def citations(comparison: Grid) -> list[Citation]:
    """Of the methods, their components and the data sets."""
    found: list[Citation] = []
    for result in comparison.results():
        components = [member for pipeline in result.contender.candidates.values() for member in members(pipeline)]
        found += [
            *result.contender.citations,
            *(one for part in (*components, *result.setting) for one in part.citations),
        ]
    return sorted(set(found), key=str)


def bibtex(comparison: Grid) -> str:
    entries: dict[str, str] = {}
    for citation in citations(comparison):
        words = f"{citation.authors.partition(',')[0]}{citation.year or ''}{max(citation.title.split()[:2], key=len)}"
        key = re.sub("[^a-z0-9]", "", unicodedata.normalize("NFKD", words).lower())
        while key in entries:
            key += "x"
        meeting = re.search("Conference|Workshop|ICASSP|Advances", citation.venue)
        kind, venue = ("inproceedings", "booktitle") if meeting else ("article", "journal")
        if not (citation.venue and citation.year) or "Report" in citation.venue:
            kind, venue = "misc", "howpublished"
        fields = {
            "author": latex(citation.authors),
            "title": f"{{{latex(citation.title)}}}",
            venue: latex(citation.venue),
            "year": citation.year,
        }
        entries[key] = (
            f"@{kind}{{{key},\n" + "".join(f"  {name} = {{{text}}},\n" for name, text in fields.items() if text) + "}\n"
        )
    return "\n".join(entries.values())
