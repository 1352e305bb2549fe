"""A run: one pipeline on one data set under one protocol."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from faceplug import parallel
from faceplug.data.frames import stack
from faceplug.data.loading import Framed, load, open_dataset
from faceplug.errors import FaceplugError
from faceplug.evaluation.corruption import Corruption
from faceplug.evaluation.protocols import Protocol, Split
from faceplug.evaluation.result import Result, Trial
from faceplug.pipeline import Pipeline
from faceplug.progress import stage, stopwatch, track
from faceplug.seeds import split_seed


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
    if repeats < 1:
        raise FaceplugError(f"repeats must be 1 or more, not {repeats}.")
    corruption = Corruption.parse(corrupt) if corrupt else None
    conditions = {name: [values] if isinstance(values, str) else values for name, values in (where or {}).items()}
    with parallel.jobs(jobs), stopwatch() as seconds:
        with stage("read"):
            reader, faces = open_dataset(dataset, dataset_options)
            splitter = Protocol(protocol, faces.protocols)
            data = load(faces.where(conditions), pipeline.framing, label)
        plan = [
            (split, split_seed(seed, "fit", repeat, fold))
            for repeat in range(repeats)
            for fold, split in enumerate(splitter.splits(data, split_seed(seed, "split", repeat)))
        ]
        trials = [run_trial(pipeline, data, *step, corruption) for step in track(plan, "Splits", len(plan))]
    return Result(pipeline, reader.name, data, protocol, corrupt, seed, trials, seconds)


def run_trial(pipeline: Pipeline, data: Framed, split: Split, seed: int, corruption: Corruption | None) -> Trial:
    """Fit on the training side of a split, which is all that fitting sees, and score the test side."""
    model = pipeline.fit([data.frames[at] for at in split.train], data.labels[split.train], seed, split.references)
    probes = [data.frames[at] for at in split.test]
    if corruption:
        probes = list(
            corruption.apply(stack(probes, model.extractor.size, pipeline.feature.colour), split_seed(seed, "corrupt"))
        )
    return Trial(split, data.labels[split.test], model.decide(probes))
