"""From a configuration to the rows and columns of a table, each checked before any work."""

import itertools
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import attrs

from faceplug.components.device import Device
from faceplug.errors import FaceplugError
from faceplug.evaluation.terms import Contender, Named, Task
from faceplug.experiments.config import TASK_KEYS, Config, checked, read_config, split_dataset
from faceplug.experiments.rows import Rows, combinations
from faceplug.plugins.devices import CPU, find_device
from faceplug.plugins.registry import installed

N = TypeVar("N", bound=Named)

MAX_CELLS = 10_000


@attrs.frozen(eq=False)
class Plan:
    """Every contender on every task."""

    contenders: Sequence[Contender]
    tasks: Sequence[Task]
    repeats: int = 1
    seed: int = 0
    device: Device | None = None
    notes: Sequence[str] = ()
    record: Mapping[str, Any] = attrs.field(factory=dict)
    """The versions and data hashes of the run that this plan repeats, if any."""


def plan(config: Mapping[str, Any] | str | os.PathLike[str]) -> Plan:
    """The plan for a TOML file, or for a dict with the same keys."""
    config = checked(config) if isinstance(config, Mapping) else read_config(Path(config))
    if config.get("repeats", 1) < 1 or config.get("seed", 0) < 0:
        raise FaceplugError("repeats must be 1 or more, and seed 0 or more.")
    sweeps, tuned = (
        {path: _values(path, values) for path, values in config.get(key, {}).items()} for key in ("sweep", "tune")
    )
    for path in tuned:
        if _is_of_task(path) or path in sweeps:
            raise FaceplugError(f"{path} cannot be tuned: only an option of a pipeline can, and not one that is swept.")
    methods, datasets = config.get("methods") or [{}], config.get("datasets") or [{}]
    cells = len(methods) * len(datasets)
    for values in (*sweeps.values(), *tuned.values()):
        cells *= len(values)
    if cells > MAX_CELLS:
        raise FaceplugError(f"This grid has {cells} cells, more than the limit of {MAX_CELLS}.")

    rows = Rows(config, {path: values for path, values in sweeps.items() if not _is_of_task(path)}, tuned)
    contenders = [contender for method in methods for contender in rows.of(method)]
    rows.check(contenders)
    of_tasks = {path: values for path, values in sweeps.items() if _is_of_task(path)}
    tasks = [_task(config, entry, swept) for entry in datasets for swept in combinations(of_tasks)]
    device = find_device(config.get("device", CPU), [one for row in contenders for one in row.candidates.values()])
    facts = config.get("repeats", 1), config.get("seed", 0), device, rows.notes(), config.get("record", {})
    return Plan(_distinct(contenders), _distinct(tasks), *facts)


def _task(config: Config, entry: Config, swept: Config) -> Task:
    dataset, protocol = split_dataset(os.fspath(entry["dataset"])) if "dataset" in entry else (None, None)
    keys = {key: value for table in (config, entry) for key, value in table.items() if key in TASK_KEYS}
    keys |= ({"protocol": protocol} if protocol else {}) | {
        key: str(value) for key, value in swept.items() if key in TASK_KEYS
    }
    keys["where"] = {name: list(map(str, _values(name, values))) for name, values in keys.get("where", {}).items()}
    shared = {
        path.removeprefix("dataset."): value
        for path, value in (config.get("set", {}) | swept).items()
        if path.startswith("dataset.")
    }
    name = entry.get("name") or (
        Path(dataset).resolve().name if dataset else installed().default("dataset", "--dataset").name
    )
    marks = entry.get("swept", {}) | {path: str(value) for path, value in swept.items()}
    task = Task(name, dataset, entry.get("set", {}) | shared, **keys, swept=marks)
    if "train" in swept:
        if ":" not in task.protocol or task.protocol.startswith("kfold"):
            raise FaceplugError(f"The protocol {task.protocol} has no training size to sweep.")
        task = attrs.evolve(task, protocol=f"{task.protocol.partition(':')[0]}:{swept['train']}")
    return attrs.evolve(task, corrupt=None) if task.corrupt == "none" else task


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
