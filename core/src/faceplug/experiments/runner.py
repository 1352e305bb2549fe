"""The one runner: each data set is read once, finished trials come from the cache, and the rest become jobs."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import attrs

from faceplug.data.frames import Frames, Framing
from faceplug.experiments.axes import Contender
from faceplug.experiments.cache import Cache, digest, frames_digest, trial_inputs
from faceplug.experiments.columns import Column, Columns
from faceplug.experiments.folds import make_folds
from faceplug.experiments.grid import Cells, Grid
from faceplug.experiments.jobs import Job, Outcomes, TrialRequest
from faceplug.experiments.loading import LoadedData, check_readable, load, with_generic
from faceplug.experiments.planning import Plan
from faceplug.experiments.result import Measurement
from faceplug.experiments.trials import Trial
from faceplug.experiments.workers import Workers, workers
from faceplug.pipeline.model import Extractor
from faceplug.support.arrays import Ints
from faceplug.support.errors import FaceplugError
from faceplug.support.progress import track


def run_plan(plan: Plan, cache: Path | None = None, scheduler: str | None = None, keep_going: bool = True) -> Grid:
    """Measure every cell of the plan.

    With `keep_going`, a cell that fails holds its reason. Without it, all runs in this process and the first failure
    is raised, which suits a plan of one cell.
    """
    if not keep_going and (refusals := [row.refusal for row in plan.contenders if row.refusal]):
        raise FaceplugError(refusals[0])
    if plan.device and not scheduler:
        plan.device.check()
    columns = list(map(Columns().of, plan.tasks))
    same_images: dict[object, list[Column]] = {}
    for column in columns:
        same_images.setdefault((tuple(column.faces.samples), column.task.label, column.generic), []).append(column)
    plan = attrs.evolve(plan, tasks=[column.task for column in columns])

    store = Cache(cache.resolve()) if cache else None
    with workers(scheduler, store, keep_going) as run_jobs:
        runner = _Runner(plan, store, run_jobs, keep_going)
        for together in same_images.values():
            runner.measure(together)
    return Grid(plan, runner.cells, runner.computed, runner.reused)


@attrs.define
class _Runner:
    plan: Plan
    cache: Cache | None
    run_jobs: Workers
    keep_going: bool
    cells: Cells = attrs.Factory(dict)
    computed: int = 0
    reused: int = 0

    def measure(self, columns: Sequence[Column]) -> None:
        """Fill the cells of columns that have the same images and labels."""
        self.cells |= {(row, column.task): row.refusal for row in self.plan.contenders for column in columns}
        rows = [row for row in self.plan.contenders if not row.refusal]
        framings = list(dict.fromkeys(framing for row in rows for framing in row.framings))
        data, started = None, time.perf_counter()
        with self._failing(rows, columns):
            loaded, frames = load(columns[0].faces, framings, columns[0].task.label)
            (labels, frames), data = with_generic(loaded, frames, columns[0].generic), loaded
        if data is None:
            return
        reading = time.perf_counter() - started

        cells = list(self._requests(rows, columns, data, labels, frames))
        outcomes = self._outcomes([one for _, _, requests in cells for one in requests], labels, frames)
        for row, (task, reader, _, protocol, corruption, _), requests in cells:
            found = [outcomes[request.key] for request in requests]
            trials = [one for one in found if isinstance(one, Trial)]
            failures = [one for one in found if isinstance(one, str)]
            setting = [part for part in (reader, protocol, corruption) if part]
            result = Measurement(row, task, setting, data, self.plan.seed, trials, reading, repeats=self.plan.repeats)
            self.cells[row, task] = failures[0] if failures else result

    @contextmanager
    def _failing(self, rows: Sequence[Contender], columns: Sequence[Column]) -> Iterator[None]:
        """Wrong input inside the block fails these cells."""
        try:
            yield
        except FaceplugError as error:
            if not self.keep_going:
                raise
            self.cells |= {(row, column.task): str(error) for row in rows for column in columns}

    def _requests(
        self,
        rows: Sequence[Contender],
        columns: Sequence[Column],
        data: LoadedData,
        labels: Ints,
        frames: Mapping[Framing, Frames],
    ) -> Iterator[tuple[Contender, Column, list[TrialRequest]]]:
        """For each cell that can be split, a request for each fold. Only a cache needs keys that outlast this run."""
        plan = self.plan
        pixels = {framing: frames_digest(own) for framing, own in frames.items() if self.cache}
        for row in rows:
            for column in columns:
                with self._failing([row], [column]):
                    for pipeline in row.candidates.values():
                        check_readable(pipeline, data, column.corruption)
                    inputs = digest(row.title, column.task.corrupt)
                    if self.cache:
                        images = [pixels[framing] for framing in row.framings]
                        inputs = digest(trial_inputs(row, column.corruption, plan.device), images, labels)
                    folds = make_folds(
                        column.protocol,
                        data,
                        plan.repeats,
                        plan.seed,
                        len(row.candidates) > 1,
                        len(labels) - len(data.labels),
                    )
                    keys = list(map(digest, folds))
                    yield (
                        row,
                        column,
                        [
                            TrialRequest(digest(inputs, key), row, column.corruption, fold, key)
                            for fold, key in zip(folds, keys, strict=True)
                        ],
                    )

    def _outcomes(self, requests: Sequence[TrialRequest], labels: Ints, frames: Mapping[Framing, Frames]) -> Outcomes:
        outcomes, sharing = Outcomes(), dict[object, list[TrialRequest]]()
        for request in {request.key: request for request in requests}.values():
            if self.cache and (trial := self.cache.load(request.key)):
                outcomes[request.key] = trial
                self.reused += 1
            else:
                fronts = frozenset((one.preprocess, one.feature) for one in request.contender.candidates.values())
                # On pairs, a feature that learns nothing describes each image once for all the folds.
                fixed = request.fold.split.pairs and all(
                    map(Extractor.without_fitting, request.contender.candidates.values())
                )
                sharing.setdefault((fronts, None if fixed else request.fold_key), []).append(request)
                self.computed += 1
        jobs = [
            Job(own, {framing: frames[framing] for framing in own[0].contender.framings}, labels, self.plan.device)
            for own in sharing.values()
        ]
        for finished in track(self.run_jobs(jobs), "Splits", len(jobs)):
            outcomes |= finished
        return outcomes
