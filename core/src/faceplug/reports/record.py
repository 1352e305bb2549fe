"""What lets others repeat and credit a comparison: its record and its BibTeX."""

import re
import unicodedata
from pathlib import Path
from typing import Any

import tomli_w

from faceplug.components.base import Component
from faceplug.components.citation import Citation
from faceplug.components.slots import describe, members, value_text
from faceplug.experiments.axes import Contender, Task
from faceplug.experiments.config import RECORD_FORMAT
from faceplug.experiments.grid import Grid
from faceplug.registry.devices import CPU
from faceplug.reports.escaping import latex


def record(comparison: Grid) -> str:
    """A configuration with every option resolved, so that a change of defaults does not change it."""
    plan = comparison.plan
    config = {
        "repeats": plan.repeats,
        "seed": plan.seed,
        "device": plan.device.name if plan.device else CPU,
        "record": {"format": RECORD_FORMAT, "versions": comparison.versions, "data": comparison.digests},
        "datasets": [_dataset(comparison, task) for task in plan.tasks],
        "methods": [_method(row) for row in plan.contenders],
    }
    return "# To run this again: faceplug compare --config record.toml\n" + tomli_w.dumps(_spelled(config))


def _method(row: Contender) -> dict[str, Any]:
    candidates = {choice: pipeline.spec for choice, pipeline in row.candidates.items()}
    entry = {"name": row.name, "method": row.method, "swept": row.swept, "refusal": row.refusal}
    return {key: value for key, value in (entry | {"candidates": candidates}).items() if value}


def _dataset(comparison: Grid, task: Task) -> dict[str, Any]:
    readers = [result.reader for result in comparison.results(task)]
    options = {key: value for reader in readers[:1] for key, value in describe(reader).items() if key != "name"}
    if "path" in task.options:
        options["path"] = _absolute(task.options["path"])
    entry = {
        "name": task.name,
        "dataset": _absolute(task.dataset) if task.dataset else next((reader.name for reader in readers), None),
        "set": {**task.options, **options},
        **{key: getattr(task, key) for key in ("label", "protocol", "where", "corrupt", "swept")},
    }
    for result in comparison.results(task)[:1]:
        if task.protocol not in result.data.partitions:
            entry["protocol"] = _with_defaults(str(task.protocol), result.protocol)
        if result.corruption:
            entry["corrupt"] = _with_defaults(str(task.corrupt), result.corruption)
    return {key: value for key, value in entry.items() if value}


def _with_defaults(text: str, component: Component) -> str:
    """`NAME:VALUE` as the user wrote it, with the values of the options that they left out."""
    return ":".join([text, *map(value_text, list(describe(component).values())[1 + text.count(":") :])])


def _absolute(dataset: str) -> str:
    path = Path(dataset).expanduser()
    return str(path.resolve()) if path.exists() else dataset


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
