"""Running a plan: each data set is read once, finished trials come from the cache, and the rest become jobs."""

import functools
import json
import os
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs

from faceplug import parallel
from faceplug.data.loading import Framed, load, open_dataset
from faceplug.errors import FaceplugError
from faceplug.evaluation.bench import Deal, Trial, deals
from faceplug.evaluation.result import Result
from faceplug.evaluation.run import Listing
from faceplug.evaluation.terms import Contender, Task
from faceplug.experiments import planning
from faceplug.experiments.cache import Cache, digest, frames_digest
from faceplug.experiments.comparison import Cells, Comparison
from faceplug.experiments.jobs import Job, Order, Outcomes
from faceplug.experiments.versions import code_hash, versions
from faceplug.experiments.workers import Workers, workers
from faceplug.progress import track


def compare(
    config: planning.Plan | Mapping[str, Any] | str | os.PathLike[str],
    *,
    cache: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Comparison:
    """Measure every method on every data set, as `faceplug compare` does. A cell that fails holds its reason.

    Args:
        config: a TOML file, a dict with the same keys, or the `faceplug.plan` of either.
        cache: a folder that keeps finished trials, so that a later call skips them.
        jobs: how many cores to use; by default all. The results do not depend on it.
        scheduler: the address of a Dask scheduler, to use its workers.
    """
    plan = config if isinstance(config, planning.Plan) else planning.plan(config)
    if plan.device and not scheduler:
        plan.device.check()
    opened = functools.cache(lambda key: open_dataset(*json.loads(key)))
    groups: dict[str, dict[Task, Listing]] = {}
    for task in plan.tasks:
        source = json.dumps([task.dataset, task.options], default=str)
        groups.setdefault(digest(source, task.label, task.where), {})[task] = Listing.of(task, *opened(source))

    store = Cache(Path(cache).resolve()) if cache else None
    with parallel.jobs(jobs), workers(scheduler, store) as run:
        grid = _Grid(plan, store, run)
        for listings in groups.values():
            grid.measure(listings)
    return Comparison(plan, grid.cells, grid.computed, grid.reused)


@attrs.define
class _Grid:
    plan: planning.Plan
    cache: Cache | None
    run: Workers
    cells: Cells = attrs.Factory(dict)
    computed: int = 0
    reused: int = 0

    def measure(self, listings: Mapping[Task, Listing]) -> None:
        """Fill the cells of tasks that have the same images and labels."""
        self.cells |= {(row, task): row.refusal for row in self.plan.contenders for task in listings if row.refusal}
        rows = [row for row in self.plan.contenders if not row.refusal]
        (first, listing), started = next(iter(listings.items())), time.perf_counter()
        try:
            data = load(
                listing.faces, list(dict.fromkeys(framing for row in rows for framing in row.framings)), first.label
            )
        except FaceplugError as error:
            self.cells |= {(row, task): str(error) for row in rows for task in listings}
            return
        reading = time.perf_counter() - started

        orders = self._orders(rows, listings, data)
        outcomes = self._fulfil([pair for own in orders.values() for pair in own], data, first.name)
        for (row, task), own in orders.items():
            found = [outcomes[order.key] for order, _ in own]
            trials, failures = (
                [one for one in found if isinstance(one, Trial)],
                [one for one in found if isinstance(one, str)],
            )
            result = Result(row, task, listing.reader, attrs.evolve(data, frames={}), self.plan.seed, trials, reading)
            self.cells[row, task] = failures[0] if failures else result

    def _orders(
        self, rows: Sequence[Contender], listings: Mapping[Task, Listing], data: Framed
    ) -> dict[tuple[Contender, Task], list[tuple[Order, Deal]]]:
        """For each cell that can be split, an order for each split."""
        pixels = {framing: frames_digest(frames) for framing, frames in data.frames.items()}
        orders, hardware = {}, self.plan.device and code_hash([self.plan.device])
        for row in rows:
            pipelines, code = row.candidates.values(), code_hash(row.candidates.values())
            specs = {choice: pipeline.spec for choice, pipeline in row.candidates.items()}
            inputs = digest(
                specs, code, versions(pipelines), [pixels[framing] for framing in row.framings], data.labels
            )
            for task, listing in listings.items():
                try:
                    dealt = deals(listing.protocol, data, self.plan.repeats, self.plan.seed, tuning=len(pipelines) > 1)
                except FaceplugError as error:
                    self.cells[row, task] = str(error)
                else:
                    keys = [digest(inputs, hardware, deal, task.corrupt) for deal in dealt]
                    orders[row, task] = [
                        (Order(key, row, task.corrupt, code), deal) for key, deal in zip(keys, dealt, strict=True)
                    ]
        return orders

    def _fulfil(self, orders: Sequence[tuple[Order, Deal]], data: Framed, label: str) -> Outcomes:
        outcomes, batches = Outcomes(), dict[Any, tuple[Deal, list[Order]]]()
        for order, deal in {order.key: (order, deal) for order, deal in orders}.values():
            if self.cache and (trial := self.cache.load(order.key)):
                outcomes[order.key] = trial
                self.reused += 1
            else:
                fronts = frozenset(
                    (pipeline.preprocess, pipeline.feature) for pipeline in order.contender.candidates.values()
                )
                batches.setdefault((fronts, digest(deal)), (deal, []))[1].append(order)
                self.computed += 1
        jobs = [
            Job(
                orders=own,
                frames={framing: data.frames[framing] for framing in own[0].contender.framings},
                labels=data.labels,
                deal=deal,
                device=self.plan.device,
            )
            for deal, own in batches.values()
        ]
        for finished in track(self.run(jobs), label, len(jobs)):
            outcomes |= finished
        return outcomes
