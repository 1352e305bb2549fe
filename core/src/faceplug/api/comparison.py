"""`evaluate` and `compare`."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, cast

from faceplug import parallel
from faceplug.api.results import Comparison, Result
from faceplug.experiments import planning
from faceplug.experiments.runner import run_plan
from faceplug.pipeline.pipeline import Pipeline


def compare(
    config: planning.Plan | Mapping[str, Any] | Sequence[Any] | str | os.PathLike[str],
    datasets: Any = None,
    *,
    cache: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    keep_going: bool = True,
    **keys: Any,
) -> Comparison:
    """Measure every method on every data set, as `faceplug compare` does.

    >>> compare(["crc", compose("src", coder=MyCoder())], (X, y), protocol="first:5", repeats=3)  # doctest: +SKIP

    Args:
        config: a list of methods, each a name, a pipeline or a table. Or else a TOML file, a dict with the same keys,
            or the `faceplug.plan` of either.
        datasets: with a list of methods: a data set as `evaluate` takes it, or a list of them.
        cache: a folder that keeps finished trials, so that a later call skips them.
        jobs: how many cores to use; by default all. The results do not depend on it.
        scheduler: the address of a Dask scheduler, to use its workers.
        keep_going: a cell that fails holds its reason, and the others go on. If false, everything runs in this
            process and the first failure is raised.
        keys: with a list of methods: further keys of a configuration, such as `protocol`, `repeats` and `sweep`.
    """
    if datasets is not None:
        keys["datasets"] = datasets
    if isinstance(config, list | tuple | Pipeline):
        config = {"methods": config}
    if keys:
        config = {**config, **keys} if isinstance(config, Mapping) else {"methods": config, **keys}
    plan = config if isinstance(config, planning.Plan) else planning.plan(cast(Any, config))
    with parallel.jobs(jobs):
        return Comparison.of(run_plan(plan, Path(cache) if cache else None, scheduler, keep_going))


def evaluate(
    pipeline: Pipeline | str,
    dataset: Any = None,
    *,
    dataset_options: Mapping[str, Any] | None = None,
    label: str = "person",
    protocol: str | None = None,
    where: Mapping[str, Sequence[str] | str] | None = None,
    corrupt: str | None = None,
    test: Any = None,
    generic: Any = None,
    min_images: int | None = None,
    max_images: int | None = None,
    repeats: int = 1,
    seed: int = 0,
    jobs: int | None = None,
) -> Result:
    """Measure one pipeline on one data set, as `faceplug run` does. It is a comparison with one cell.

    >>> evaluate("crc", "faces", protocol="random:5", repeats=3).accuracy  # doctest: +SKIP

    Args:
        pipeline: a method's name, or what `faceplug.compose` gives.
        dataset: a path or a name, as for `faceplug.open_dataset`; a `FaceSet`; or `(X, y)`, where `X` is a list or
            stack of images, or a matrix with a vector in each row, and `y` has a label for each.
        dataset_options: the options of a data set that is read from a path or a name.
        label: the attribute to recognise.
        protocol: how to split, such as `first:5`. By default the data set's `given` split, or else `random:0.5`.
        where: keeps the samples with these attribute values, such as `{"light": ["left", "right"]}`.
        corrupt: damage to the probes, such as `noise:0.5` or `block:0.3`.
        test: a second data set to test on. All of `dataset` then trains.
        generic: a data set of other people, which the feature and the rule may learn from.
        min_images: keeps only the classes that have at least this many images.
        max_images: keeps only so many images of each class, the first in natural order.
        repeats: how often to run the protocol, each time with its own share of the seed.
        seed: the source of all randomness. The splits do not depend on the pipeline.
        jobs: the number of threads; by default one for each core. The result does not depend on it.
    """
    conditions = {name: [values] if isinstance(values, str) else list(values) for name, values in (where or {}).items()}
    entry = {
        "dataset": dataset,
        "set": dict(dataset_options or {}),
        "label": label,
        "protocol": protocol,
        "where": conditions,
    }
    entry |= {"corrupt": corrupt, "test": test, "generic": generic, "min_images": min_images, "max_images": max_images}
    stated = {key: value for key, value in entry.items() if value is not None}
    (result,) = compare([pipeline], [stated], repeats=repeats, seed=seed, jobs=jobs, keep_going=False).results()
    return cast(Result, result)
