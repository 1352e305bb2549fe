"""A run: one pipeline on one data set under one protocol."""

import os
import time
from collections.abc import Mapping, Sequence
from typing import Any

import attrs

from faceplug import parallel
from faceplug.components.dataset import Dataset
from faceplug.data.faces import FaceSet
from faceplug.data.loading import load, open_dataset
from faceplug.errors import FaceplugError
from faceplug.evaluation.bench import Bench, deals
from faceplug.evaluation.corruption import Corruption
from faceplug.evaluation.protocols import Protocol
from faceplug.evaluation.result import Result
from faceplug.evaluation.terms import Contender, Task
from faceplug.pipeline import Pipeline
from faceplug.progress import track


def evaluate(
    pipeline: Pipeline,
    dataset: str | os.PathLike[str] | None = None,
    *,
    dataset_options: Mapping[str, Any] | None = None,
    label: str = "person",
    protocol: str = "random:0.5",
    where: Mapping[str, Sequence[str] | str] | None = None,
    corrupt: str | None = None,
    repeats: int = 1,
    seed: int = 0,
    jobs: int | None = None,
) -> Result:
    """Measure a pipeline, as `faceplug run` does.

    Args:
        pipeline: from `faceplug.compose`.
        dataset: a path or a name; see `faceplug.open_dataset`.
        dataset_options: the data set's options.
        label: the attribute to recognise.
        protocol: how to split, such as `first:5`.
        where: keeps the samples with these attribute values, such as `{"light": ["left", "right"]}`.
        corrupt: damage to the probes, such as `noise:0.5` or `block:0.3`.
        repeats: how often to run the protocol, each time with its own share of the seed.
        seed: the source of all randomness. The splits do not depend on the pipeline.
        jobs: the number of threads; by default one for each core. The result does not depend on it.
    """
    conditions = {name: [values] if isinstance(values, str) else values for name, values in (where or {}).items()}
    path = None if dataset is None else os.fspath(dataset)
    task = Task(path or "", path, dataset_options or {}, label, protocol, conditions, corrupt)
    with parallel.jobs(jobs):
        return measure(Contender("pipeline", {"": pipeline}), task, repeats, seed)


def measure(contender: Contender, task: Task, repeats: int, seed: int) -> Result:
    """One cell, here and now. Any failure is raised."""
    if repeats < 1:
        raise FaceplugError(f"repeats must be 1 or more, not {repeats}.")
    started = time.perf_counter()
    reader, faces = open_dataset(task.dataset, task.options)
    listing = Listing.of(task, reader, faces)
    data = load(listing.faces, contender.framings, task.label)
    reading = time.perf_counter() - started
    dealt = deals(listing.protocol, data, repeats, seed, tuning=len(contender.candidates) > 1)
    trials = [
        Bench(data.frames, data.labels, deal).trial(contender, task.corrupt)
        for deal in track(dealt, "Splits", len(dealt))
    ]
    return Result(contender, task, reader, data, seed, trials, reading)


@attrs.frozen(eq=False)
class Listing:
    """A task checked as far as it can be without reading an image."""

    reader: Dataset
    faces: FaceSet
    protocol: Protocol

    @classmethod
    def of(cls, task: Task, reader: Dataset, faces: FaceSet) -> "Listing":
        if task.corrupt:
            Corruption.parse(task.corrupt)
        return cls(reader, faces.where(task.where), Protocol(task.protocol, faces.protocols))
