"""From a configuration to the rows and columns of a table, each checked before any work."""

import itertools
import math
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import attrs

from faceplug.components.device import Device
from faceplug.data.samples import FaceSet
from faceplug.experiments.axes import Contender, Named, Task
from faceplug.experiments.config import (
    Config,
    DatasetEntry,
    Latex,
    MethodEntry,
    Record,
    Table,
    TaskKeys,
    as_config,
    read_config,
    split_dataset,
    stated,
)
from faceplug.experiments.folds import DEFAULT_PROTOCOL
from faceplug.experiments.rows import Rows, combinations
from faceplug.registry.devices import CPU, find_device
from faceplug.registry.entries import installed
from faceplug.support.errors import FaceplugError

N = TypeVar("N", bound=Named)

MAX_CELLS = 10_000
MAX_REPEATS = 1000
MAX_RUNS = 100_000


@attrs.frozen(eq=False)
class Plan:
    """Every contender on every task."""

    contenders: Sequence[Contender]
    tasks: Sequence[Task]
    repeats: int = 1
    seed: int = 0
    device: Device | None = None
    notes: Sequence[str] = ()
    record: Record = attrs.field(factory=Record)
    """The versions and data hashes of the run that this plan repeats, if any."""
    latex: Latex = attrs.field(factory=Latex)

    def __attrs_post_init__(self) -> None:
        if self.repeats < 1 or self.seed < 0:
            raise FaceplugError("repeats must be 1 or more, and seed 0 or more.")
        if self.repeats > MAX_REPEATS:
            raise FaceplugError(f"{self.repeats} repeats are more than the limit of {MAX_REPEATS}.")
        if (runs := self.repeats * len(self.contenders) * len(self.tasks)) > MAX_RUNS:
            raise FaceplugError(f"The cells times the repeats make {runs} runs, more than the limit of {MAX_RUNS}.")


def plan(config: Config | Mapping[str, Any] | str | os.PathLike[str]) -> Plan:
    """Check a TOML file, or a dict with the same keys, without running it. `faceplug.compare` takes the result.

    The plan's `contenders` are the table's rows, and its `tasks` the columns.
    """
    if not isinstance(config, Config):
        config = as_config(config) if isinstance(config, Mapping) else read_config(Path(config))
    _check_plugins(config.record)
    sweeps = {path: _values(path, values) for path, values in config.sweep.items()}
    tuned = {path: _values(path, values) for path, values in config.tune.items()}
    for path in tuned:
        if _is_of_task(path) or path in sweeps:
            raise FaceplugError(f"{path} cannot be tuned: only an option of a pipeline can, and not one that is swept.")
    methods, datasets = config.methods or [MethodEntry()], config.datasets or [DatasetEntry()]
    cells = len(methods) * len(datasets) * math.prod(map(len, (sweeps | tuned).values()))
    if cells > MAX_CELLS:
        raise FaceplugError(f"This grid has {cells} cells, more than the limit of {MAX_CELLS}.")

    rows = Rows(config, {path: values for path, values in sweeps.items() if not _is_of_task(path)}, tuned)
    try:
        contenders = [contender for method in methods for contender in rows.of(method)]
    except FaceplugError as error:  # a record of version 0.1 names its loose files only among the versions
        files = [name for name in config.record.versions if name.endswith(".py")]
        if not files:
            raise
        raise FaceplugError(f"{error} This record was made with --plugin {' --plugin '.join(files)}") from error
    rows.check(contenders)
    of_tasks = {path: values for path, values in sweeps.items() if _is_of_task(path)}
    tasks = [_task(config, entry, swept) for entry in datasets for swept in combinations(of_tasks)]
    device = find_device(config.device or CPU, [one for row in contenders for one in row.candidates.values()])
    return Plan(
        _distinct(contenders),
        _distinct(tasks),
        config.repeats,
        config.seed,
        device,
        rows.notes(),
        config.record,
        config.latex,
    )


def _task(config: Config, entry: DatasetEntry, swept: Table) -> Task:
    dataset: Any = entry.dataset
    dataset, protocol = split_dataset(dataset) if isinstance(dataset, str) else (dataset, None)
    keys = stated(config, TaskKeys) | stated(entry, TaskKeys)
    if protocol:
        keys["protocol"] = protocol
    keys |= {key: str(value) for key, value in swept.items() if key in attrs.fields_dict(TaskKeys)}
    keys["where"] = {name: list(map(str, _values(name, values))) for name, values in keys.get("where", {}).items()}
    if keys.get("corrupt") == "none":
        del keys["corrupt"]
    if "train" in swept:
        protocol = keys.get("protocol", DEFAULT_PROTOCOL)
        if ":" not in protocol or protocol.startswith(("kfold:", "pairs:")):
            raise FaceplugError(f"The protocol {protocol} has no training size to sweep.")
        name, _, *others = protocol.split(":")
        keys["protocol"] = ":".join([name, str(swept["train"]), *others])
    shared = {
        path.removeprefix("dataset."): value
        for path, value in (config.set | swept).items()
        if path.startswith("dataset.")
    }
    if any(keys.get(key, 1) < 1 for key in ("min_images", "max_images")):
        raise FaceplugError("min_images and max_images must be 1 or more.")
    name = entry.name or _name(dataset)
    marks = entry.swept | {path: str(value) for path, value in swept.items()}
    return Task(name, dataset, entry.set | shared, **keys, swept=marks)


def _name(dataset: str | FaceSet | None) -> str:
    if isinstance(dataset, FaceSet):
        return "data"
    return Path(dataset).resolve().name if dataset else installed().default("dataset", "--dataset").name


def _check_plugins(record: Record) -> None:
    """A record never runs a plugin by itself, so say which it needs."""
    for component, file in record.plugins.items():
        kind, _, name = component.partition(".")
        if name not in installed().names(kind):
            advice = (
                f"Run it with --plugin {file}" if file else "It was defined in a script: offer it with --plugin FILE.py"
            )
            raise FaceplugError(f"This record needs the {kind} {name}, which is not installed. {advice}")


def _distinct(items: list[N]) -> list[N]:
    """Rows or columns with titles of their own: a repeated one gets a number."""
    titled: dict[str, N] = {}
    for item in items:
        renamed = (attrs.evolve(item, name=f"{item.name} {number}") for number in itertools.count(2))
        free = next(one for one in itertools.chain([item], renamed) if one.title not in titled)
        titled[free.title] = free
    return list(titled.values())


def _values(path: str, values: Any) -> list[Any]:
    listed = [value.strip() for value in values.split(",")] if isinstance(values, str) else values
    listed = list(listed) if isinstance(listed, list | tuple) else [listed]
    if not listed or "" in listed:
        raise FaceplugError(f"{path} needs a list of values, such as 1,2,3, with none empty.")
    return list({str(value): value for value in listed}.values())


def _is_of_task(path: str) -> bool:
    return path in ("protocol", "train", "corrupt", "label") or path.startswith("dataset.")
