"""scores.npz, and the way back from a results folder to its results. That needs neither the images nor the plugins."""

import io
import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from faceplug.components.classifier import Decision
from faceplug.components.protocol import PairList, Split
from faceplug.data.samples import FaceSet, Sample
from faceplug.experiments.axes import Contender, Task
from faceplug.experiments.config import read_config
from faceplug.experiments.grid import Cells, Grid
from faceplug.experiments.loading import LoadedData
from faceplug.experiments.planning import Plan
from faceplug.experiments.result import Measurement
from faceplug.experiments.trials import Trial
from faceplug.support.errors import FaceplugError


def dump_scores(comparison: Grid) -> bytes:
    """Arrays named CELL/SPLIT/PART, where CELL is a position among the results of results.json."""
    arrays: dict[str, Any] = {}
    for cell, result in enumerate(comparison.results()):
        data = result.data
        of_cell = {"files": [one.name for one in data.samples], "classes": data.classes, "labels": data.labels}
        of_cell |= {"people": result.people, "groups": data.groups}
        arrays |= {f"{cell}/{part}": np.array(values) for part, values in of_cell.items()}
        for number, trial in enumerate(result.trials):
            parts = {
                "scores": trial.decision.scores,
                "truth": trial.truth,
                "train": trial.split.train,
                "test": trial.split.test,
            }
            parts["classes"] = np.array(result.class_names)[trial.enrolled]
            parts |= {f"measures/{name}": values for name, values in trial.decision.measures.items()}
            parts |= {f"objectives/{name}": np.array(values) for name, values in trial.objectives.items()}
            if trial.split.pairs:
                parts["pairs"] = np.column_stack([trial.split.pairs[1].first, trial.split.pairs[1].second])
            arrays |= {f"{cell}/{number}/{part}": array for part, array in parts.items()}
    stream = io.BytesIO()
    np.savez(stream, **arrays)
    return stream.getvalue()


def load_folder(folder: Path) -> Grid:
    config = read_config(folder / "record.toml")
    rows = [
        Contender(str(one.name), {}, str(one.method or "") or None, swept=one.swept, latex=one.latex)
        for one in config.methods
    ]
    tasks = [
        Task(str(one.name), None, {}, one.label or "person", one.protocol, {}, one.corrupt, swept=one.swept)
        for one in config.datasets
    ]
    places = {
        json.dumps([row.name, task.name, {**row.swept, **task.swept}], sort_keys=True): (row, task)
        for row in rows
        for task in tasks
    }

    def place(cell: Mapping[str, Any]) -> tuple[Contender, Task]:
        return places[json.dumps([cell["method"], cell["data"], cell["swept"]], sort_keys=True)]

    try:
        printed = json.loads((folder / "results.json").read_bytes())
        cells: Cells = {place(cell): cell["reason"] for cell in printed["failed"]}
        with np.load(folder / "scores.npz", allow_pickle=False) as file:
            arrays: dict[str, Any] = {}
            for name, array in file.items():
                *path, last = name.split("/", 3)
                level = arrays
                for key in path:
                    level = level.setdefault(key, {})
                level[last] = array
        for number, cell in enumerate(printed["results"]):
            cells[place(cell)] = _measurement(*place(cell), cell, arrays[str(number)], config.repeats)
    except (OSError, ValueError, KeyError, zipfile.BadZipFile) as error:
        raise FaceplugError(f"{folder} does not hold the whole results of one run: {error!r}.") from error
    return Grid(Plan(rows, tasks, config.repeats, config.seed, notes=printed["notes"], latex=config.latex), cells, 0)


def _measurement(
    row: Contender, task: Task, printed: Mapping[str, Any], arrays: Mapping[str, Any], repeats: int
) -> Measurement:
    files, splits = arrays["files"].tolist(), [arrays[str(number)] for number in range(len(printed["accuracies"]))]
    # Version 0.1 stored no more of the samples than each probe's class, which is all that the metrics need.
    classes = (
        arrays["classes"].tolist()
        if "classes" in arrays
        else list(dict.fromkeys(np.concatenate([one["classes"] for one in splits]).tolist()))
    )
    numbers, labels = {name: at for at, name in enumerate(classes)}, arrays.get("labels", np.zeros(len(files), int))
    seconds = {stage: total / len(splits) for stage, total in printed["seconds"].items() if stage != "read"}
    trials = []
    for one in splits:
        split, enrolled = Split(one["train"], one["test"]), np.arange(2)
        if "pairs" in one:
            pairs = PairList(
                one["pairs"][:, 0], one["pairs"][:, 1], one["truth"] == 1, np.zeros(len(one["truth"]), int)
            )
            split = attrs.evolve(split, pairs=(pairs[:0], pairs))
        else:
            enrolled, known = np.array([numbers[name] for name in one["classes"].tolist()]), one["truth"] >= 0
            labels[one["test"][known]] = enrolled[one["truth"][known]]
        decision = Decision(one["scores"], one.get("measures", {}))
        trials.append(Trial(split, enrolled, one["truth"], decision, seconds, objectives=one.get("objectives", {})))
    people, groups = arrays.get("people", labels), arrays.get("groups", np.arange(len(files)))
    samples = [
        Sample(name, None, {"person": str(person)}, group=str(group))
        for name, person, group in zip(files, people, groups, strict=True)
    ]
    faces = FaceSet(samples, synthetic=printed["synthetic"])
    data = LoadedData(samples, task.label, classes, labels, faces=faces, fingerprints=[], origins={}, unlabelled=0)
    stored = {key: value for key, value in printed.items() if key not in ("method", "data", "swept", "p_against_best")}
    return Measurement(row, task, [], data, printed["seed"], trials, printed["seconds"]["read"], stored, repeats)
