"""`evaluate` and `compare`."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs

from faceplug import parallel
from faceplug.experiments import planning
from faceplug.experiments.axes import Contender, Task
from faceplug.experiments.grid import Grid
from faceplug.experiments.result import Result
from faceplug.experiments.runner import run_plan
from faceplug.pipeline.pipeline import Pipeline
from faceplug.reports.ownership import own_files
from faceplug.support.extras import needs_extra


@attrs.frozen(eq=False)
class Comparison(Grid):
    """Every method's result on every data set, as `faceplug.compare` returns it.

    `results()` lists the `Result` of each cell, `failures()` the cells that have none, and `notes()` what a reader
    should know. `as_dict()` is what `faceplug compare --json` prints.
    """

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the tables, scores, plots, BibTeX, record and HTML report into a folder, as `--out` does.

        They replace an earlier run's files. If any other file is in their way, nothing is written.
        """
        check_results_folder(Path(folder))
        from faceplug.reports.folder import write_folder

        write_folder(self, Path(folder))


def check_results_folder(folder: Path) -> None:
    """Raise now whatever would keep `Comparison.save` from writing there."""
    with needs_extra("plots", "A report"):
        import matplotlib  # noqa: F401
    own_files(folder)


def compare(
    config: planning.Plan | Mapping[str, Any] | str | os.PathLike[str],
    *,
    cache: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    keep_going: bool = True,
) -> Comparison:
    """Measure every method on every data set, as `faceplug compare` does.

    >>> compare({"methods": ["crc", "lbph"], "datasets": ["faces@first:5"], "repeats": 3})  # doctest: +SKIP

    Args:
        config: a TOML file, a dict with the same keys, or the `faceplug.plan` of either.
        cache: a folder that keeps finished trials, so that a later call skips them.
        jobs: how many cores to use; by default all. The results do not depend on it.
        scheduler: the address of a Dask scheduler, to use its workers.
        keep_going: a cell that fails holds its reason, and the others go on. If false, everything runs in this
            process and the first failure is raised.
    """
    plan = config if isinstance(config, planning.Plan) else planning.plan(config)
    with parallel.jobs(jobs):
        grid = run_plan(plan, Path(cache) if cache else None, scheduler, keep_going)
    return Comparison(grid.plan, grid.cells, grid.computed, grid.reused)


def evaluate(
    pipeline: Pipeline,
    dataset: str | os.PathLike[str] | None = None,
    *,
    dataset_options: Mapping[str, Any] | None = None,
    label: str = "person",
    protocol: str | None = None,
    where: Mapping[str, Sequence[str] | str] | None = None,
    corrupt: str | None = None,
    repeats: int = 1,
    seed: int = 0,
    jobs: int | None = None,
) -> Result:
    """Measure one pipeline on one data set, as `faceplug run` does. It is a comparison with one cell.

    >>> evaluate(compose("crc"), "faces", protocol="random:5", repeats=3).accuracy  # doctest: +SKIP

    Args:
        pipeline: from `faceplug.compose`.
        dataset: a path or a name; see `faceplug.open_dataset`.
        dataset_options: the data set's options.
        label: the attribute to recognise.
        protocol: how to split, such as `first:5`. By default the data set's `given` split, or else `random:0.5`.
        where: keeps the samples with these attribute values, such as `{"light": ["left", "right"]}`.
        corrupt: damage to the probes, such as `noise:0.5` or `block:0.3`.
        repeats: how often to run the protocol, each time with its own share of the seed.
        seed: the source of all randomness. The splits do not depend on the pipeline.
        jobs: the number of threads; by default one for each core. The result does not depend on it.
    """
    conditions = {name: [values] if isinstance(values, str) else values for name, values in (where or {}).items()}
    path = None if dataset is None else os.fspath(dataset)
    task = Task(path or "", path, dataset_options or {}, label, protocol, conditions, corrupt)
    plan = planning.Plan([Contender("pipeline", {"": pipeline})], [task], repeats, seed)
    (result,) = compare(plan, jobs=jobs, keep_going=False).results()
    return result
