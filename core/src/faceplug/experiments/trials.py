"""Trials: one pipeline, fitted and scored on one split. Pipelines that begin alike share those stages."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any, NamedTuple, TypeVar

import attrs
import numpy as np

from faceplug.components.classifier import Decision
from faceplug.components.corruption import Corruption
from faceplug.components.protocol import Split
from faceplug.data.frames import Frames, Framing, has_face, present, stack
from faceplug.experiments.atoms import learned_atoms
from faceplug.experiments.axes import Contender
from faceplug.experiments.folds import Fold
from faceplug.maths.metrics import ranks
from faceplug.pipeline.model import Extractor, Model
from faceplug.pipeline.pipeline import Pipeline
from faceplug.support.arrays import Floats, Ints
from faceplug.support.convergence import counting_unconverged
from faceplug.support.errors import FaceplugError
from faceplug.support.progress import stage, stopwatch, track
from faceplug.support.seeds import split_seed

T = TypeVar("T")


@attrs.frozen(eq=False)
class Trial:
    """One split, fitted and scored."""

    split: Split
    enrolled: Ints
    """The data set's class number for each column of the scores."""
    truth: Ints
    """Each probe's right column, or -1 for a stranger."""
    decision: Decision
    seconds: Mapping[str, float]
    """By stage. A shared stage counts in full for each trial that used it."""
    chosen: str = ""
    """The tuned options' values."""
    atoms: Floats | None = None
    """Pictures of some learned atoms."""
    unconverged: Mapping[str, int] = attrs.field(factory=dict)
    """By solver, how many problems reached its step limit."""

    @property
    def hits(self) -> Floats:
        """For each probe of an enrolled class, 1 if its class scored highest."""
        return (ranks(self.decision.scores, self.truth) == 1).astype(float)

    @property
    def accuracy(self) -> float:
        return float(self.hits.mean())

    @property
    def predicted(self) -> Ints:
        """Each probe's best class in the data set's numbers, or -1 if it shows no face."""
        best = self.decision.best
        return np.where(best >= 0, self.enrolled[best], -1)


class _Cost(NamedTuple):
    seconds: Mapping[str, float]
    unconverged: Mapping[str, int]


def totals(tables: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """The sum under each name."""
    sums: dict[str, Any] = {}
    for table in tables:
        for name, value in table.items():
            sums[name] = sums.get(name, 0) + value
    return sums


class FoldRunner:
    """Runs trials on one fold. Fitting and tuning see its training side alone."""

    def __init__(self, frames: Mapping[Framing, Frames], labels: Ints, fold: Fold) -> None:
        self.frames, self.labels, self.fold = frames, labels, fold
        self._latest: dict[Hashable, tuple[Hashable, Any, _Cost]] = {}

    def trial(self, contender: Contender, corruption: Corruption | None = None) -> Trial:
        chosen, tuning = next(iter(contender.candidates)), _Cost({}, {})
        if len(contender.candidates) > 1:
            chosen, tuning = self._once("tuning", contender, lambda: self._tune(contender.candidates))
        trial = self._run(contender.candidates[chosen], corruption)
        return attrs.evolve(trial, chosen=chosen, seconds={**tuning.seconds, **trial.seconds})

    @stage("tune")
    def _tune(self, candidates: Mapping[str, Pipeline]) -> str:
        """The candidate with the most hits over the inner splits; the first wins a tie."""
        hits = dict.fromkeys(candidates, 0.0)
        for split in track(self.fold.inner, "Tuning", len(self.fold.inner)):
            runner = FoldRunner(self.frames, self.labels, Fold(split, self.fold.seed))
            for choice, pipeline in candidates.items():
                hits[choice] += runner._run(pipeline, None).hits.sum()
        return max(hits, key=hits.__getitem__)

    def _run(self, pipeline: Pipeline, corruption: Corruption | None) -> Trial:
        split, seed, frames = self.fold.split, self.fold.seed, self.frames[pipeline.framing]
        training, probes = [frames[at] for at in split.train], [frames[at] for at in split.test]
        enrolled, labels = np.unique(self.labels[split.train], return_inverse=True)
        front, costs = (pipeline.preprocess, pipeline.feature), list[_Cost]()

        def shared(step: Hashable, inputs: Hashable, compute: Callable[[], T]) -> T:
            value, cost = self._once(step, inputs, compute)
            costs.append(cost)
            return value

        fitted, known = shared(
            "feature", front, lambda: Extractor.fit(pipeline, training, labels, seed, split.references)
        )
        extractor = attrs.evolve(fitted, pipeline=pipeline)  # a pipeline with another rule may have fitted it
        model = shared("rule", pipeline, lambda: Model.fit_rule(extractor, known, len(enrolled), seed))
        batches = shared(("probes", corruption), front, lambda: self._vectors(extractor, probes, corruption))
        decision = shared("decision", (pipeline, corruption), lambda: model.decide_vectors(batches, has_face(probes)))

        columns = np.full(self.labels.max() + 1, -1)
        columns[enrolled] = np.arange(len(enrolled))
        seconds, unconverged = totals(cost.seconds for cost in costs), totals(cost.unconverged for cost in costs)
        truth = columns[self.labels[split.test]]
        return Trial(split, enrolled, truth, decision, seconds, atoms=learned_atoms(model), unconverged=unconverged)

    def _vectors(self, extractor: Extractor, probes: Frames, corruption: Corruption | None) -> list[Floats]:
        if corruption:
            images = stack(present(probes), extractor.size, extractor.pipeline.feature.colour)
            damaged = corruption.apply(images, np.random.default_rng(split_seed(self.fold.seed, "corrupt")))
            if np.shape(damaged) != images.shape:
                raise FaceplugError(f"The corruption {corruption.name} changed the shape of the images.")
            probes = list(np.asarray(damaged, np.float32))
        return list(extractor.batches(probes))

    def _once(self, step: Hashable, inputs: Hashable, compute: Callable[[], T]) -> tuple[T, _Cost]:
        """A stage's result and cost. Only the latest is kept, so callers put like trials side by side."""
        if step not in self._latest or self._latest[step][0] != inputs:
            self._latest.pop(step, None)
            with stopwatch() as seconds, counting_unconverged() as unconverged:
                self._latest[step] = inputs, compute(), _Cost(seconds, unconverged)
        return self._latest[step][1:]
