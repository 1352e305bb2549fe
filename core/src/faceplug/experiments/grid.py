"""A plan's results, side by side."""

import functools
import math
import re
from collections.abc import Iterator
from typing import Any

import attrs
import numpy as np

from faceplug.experiments.axes import Contender, Task
from faceplug.experiments.planning import Plan
from faceplug.experiments.result import Measurement
from faceplug.experiments.versions import versions
from faceplug.maths.metrics import holm, people_test

Cells = dict[tuple[Contender, Task], Measurement | str]
"""A result, or why there is none."""

SIGNIFICANCE = 0.05
TEST = "paired permutation test over the people, with Holm's correction for all pairs of methods"


@attrs.frozen(eq=False, repr=False)
class Grid:
    """Every contender's result on every task."""

    plan: Plan
    cells: Cells
    computed: int
    """How many trials were run, and how many came from the cache."""
    reused: int = 0

    def results(self, task: Task | None = None) -> list[Measurement]:
        """Those of one task or of all, in the table's order."""
        cells = (
            self.cells[row, column] for column in ([task] if task else self.plan.tasks) for row in self.plan.contenders
        )
        return [cell for cell in cells if isinstance(cell, Measurement)]

    def failures(self) -> list[tuple[Contender, Task, str]]:
        """Each cell without a result: its row, its column and the reason."""
        places = [(row, task) for task in self.plan.tasks for row in self.plan.contenders]
        return [(*place, cell) for place in places if isinstance(cell := self.cells[place], str)]

    @functools.cached_property
    def against_best(self) -> dict[Measurement, float | None]:
        """Each result's p value against its task's best; None for the best.

        The best is chosen on the same data, so any pair might have been compared, and the correction is for all pairs.
        """
        p_values: dict[Measurement, float | None] = {}
        for results in filter(None, map(self.results, self.plan.tasks)):
            best = max(results, key=lambda result: result.accuracy)
            others = [result for result in results if result is not best]
            raised = holm([other.p_value(best) for other in others], math.comb(len(results), 2))
            p_values |= {best: None, **dict(zip(others, raised, strict=True))}
        return p_values

    def heading(self, task: Task) -> str:
        """A column's title, with its protocol and whatever else sets it apart."""
        facts = [re.sub(r":.*[/\\]", ":", task.protocol or ""), task.corrupt]  # a file by its name alone
        if task.label != "person":
            facts.append(task.label)
        if any(result.data.faces.synthetic for result in self.results(task)):
            facts.append("synthetic")
        facts += [f"{path}={value}" for path, value in task.swept.items() if path.startswith("dataset.")]
        return f"{task.name} ({', '.join(filter(None, facts))})"

    @property
    def versions(self) -> dict[str, str]:
        pipelines = [pipeline for row in self.plan.contenders for pipeline in row.candidates.values()]
        return versions([*pipelines, *(part for result in self.results() for part in result.setting)])

    @property
    def digests(self) -> dict[str, str]:
        """The hash of each task's images and labels."""
        return {result.task.title: result.data.digest for result in self.results()}

    def notes(self) -> list[str]:
        """Settings that some methods lack, oddities of the data, and departures from the record being repeated."""
        notes = list(self.plan.notes)
        if any(result.stored for result in self.results()):
            return notes
        for results in filter(None, map(self.results, self.plan.tasks)):
            data = results[0].task.name
            notes += [f"{data}: {note}" for note in results[0].data_notes()]
            people = len({sample.attributes.get("person") for sample in results[0].data.samples})
            if len(results) > 1 and people_test(np.ones(people)) * math.comb(len(results), 2) >= SIGNIFICANCE:
                notes.append(f"{data}: {people} people are too few for any difference to be significant")
            notes += [f"{one.contender.name} on {data}: {note}" for one in results for note in one.method_notes()]
        return list(dict.fromkeys([*notes, *self.departures()]))

    def departures(self) -> Iterator[str]:
        """How this run differs from the record that it repeats."""
        recorded = self.plan.record
        for title, digest in self.digests.items() if recorded.data else ():
            if recorded.data.get(title, digest) != digest:
                yield f"the images or labels of {title} are not those of the record"
        for name, version in self.versions.items() if recorded.versions else ():
            if (earlier := recorded.versions.get(name, version)) != version:
                yield f"{name} is {version}, but the record was made with {earlier}"

    def as_dict(self) -> dict[str, Any]:
        """What `faceplug compare --json` prints."""

        def place(row: Contender, task: Task) -> dict[str, Any]:
            return {"method": row.name, "data": task.name, "swept": {**row.swept, **task.swept}}

        return {
            "results": [
                place(result.contender, result.task)
                | result.as_dict(each_probe=False)
                | {"p_against_best": self.against_best[result]}
                for result in self.results()
            ],
            "failed": [place(row, task) | {"reason": reason} for row, task, reason in self.failures()],
            "test": TEST,
            "notes": self.notes(),
            "computed": self.computed,
            "reused": self.reused,
        }
