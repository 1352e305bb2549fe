"""Trials: one pipeline, fitted and scored on one split. Pipelines that begin alike share those stages."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

import attrs
import numpy as np

from faceplug.components.classifier import Decision
from faceplug.components.coding_classifier import CodingClassifier
from faceplug.components.corruption import Corruption
from faceplug.components.protocol import Split
from faceplug.data.frames import Frames, Framing, has_face, present, stack
from faceplug.experiments import pairs
from faceplug.experiments.atoms import learned_atoms, objectives
from faceplug.experiments.axes import Contender
from faceplug.experiments.folds import Fold
from faceplug.maths.metrics import ranks
from faceplug.pipeline.explanation import explain
from faceplug.pipeline.model import Extractor, Model
from faceplug.pipeline.pipeline import Pipeline
from faceplug.support.arrays import Floats, Ints
from faceplug.support.convergence import counting_unconverged
from faceplug.support.errors import FaceplugError
from faceplug.support.progress import stage, stopwatch, track
from faceplug.support.seeds import split_seed

T = TypeVar("T")

_EXPLAINED = 2


@attrs.frozen(eq=False)
class Trial:
    """One split, fitted and scored. Under verification each probe is a pair, and its classes are "two" and "one"."""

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
    objectives: Mapping[str, Sequence[float]] = attrs.field(factory=dict)
    """What each learner minimised, round by round."""
    explained: Mapping[str, Mapping[str, Any]] = attrs.field(factory=dict)
    """For the worst mistakes, by the probe's number: the fields of its `Explanation`."""

    @property
    def probes(self) -> Ints:
        """Each probe's position in the data set. For a pair, that of its first image."""
        return self.split.pairs[1].first if self.split.pairs else self.split.test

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


def mistakes(trial: Trial) -> Ints:
    """The probes that were taken for another class, the most confident first."""
    scores = trial.decision.scores
    wrong = np.flatnonzero((trial.decision.best != trial.truth) & (trial.truth >= 0) & (trial.decision.best >= 0))
    return wrong[np.argsort(scores[wrong, trial.truth[wrong]] - scores[wrong].max(axis=1), kind="stable")]


def _explained(model: Model, trial: Trial, batches: Sequence[Floats]) -> dict[str, dict[str, Any]]:
    worst = mistakes(trial)[:_EXPLAINED]
    if not len(worst) or not isinstance(model.pipeline.classifier, CodingClassifier):
        return {}
    rows = (np.cumsum(trial.decision.best >= 0) - 1)[worst]  # probes without a face have no vector
    every = [vector for batch in batches for vector in batch]
    with counting_unconverged():  # these were counted when they were scored
        found = explain(model, np.array([every[row] for row in rows]))
    return {str(probe): attrs.asdict(one) for probe, one in zip(worst, found, strict=True)}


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

    def __init__(
        self, frames: Mapping[Framing, Frames], labels: Ints, fold: Fold, described: dict[Hashable, Any] | None = None
    ) -> None:
        """`described` keeps, from fold to fold, the vectors of features that learn nothing."""
        self.frames, self.labels, self.fold = frames, labels, fold
        self._described = {} if described is None else described
        self._latest: dict[Hashable, tuple[Hashable, Any, _Cost]] = {}

    def trial(self, contender: Contender, corruption: Corruption | None = None) -> Trial:
        chosen, tuning = next(iter(contender.candidates)), _Cost({}, {})
        if len(contender.candidates) > 1:
            chosen, tuning = self._once("tuning", contender, lambda: self._tune(contender.candidates))
        run = self._run_pairs if self.fold.split.pairs else self._run
        trial = run(contender.candidates[chosen], corruption)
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
        seen = np.concatenate([split.train, split.generic])
        training, probes = [frames[at] for at in seen], [frames[at] for at in split.test]
        enrolled, labels = np.unique(self.labels[split.train]), np.unique(self.labels[seen], return_inverse=True)[1]
        front, costs = (pipeline.preprocess, pipeline.feature), list[_Cost]()

        def shared(step: Hashable, inputs: Hashable, compute: Callable[[], T]) -> T:
            value, cost = self._once(step, inputs, compute)
            costs.append(cost)
            return value

        fitted, known = shared(
            "feature",
            front,
            lambda: Extractor.fit(pipeline, training, labels, seed, split.references, len(split.generic)),
        )
        extractor = attrs.evolve(fitted, pipeline=pipeline)  # a pipeline with another rule may have fitted it
        model = shared("rule", pipeline, lambda: Model.fit_rule(extractor, known, len(enrolled), seed))
        batches = shared(("probes", corruption), front, lambda: self._vectors(extractor, probes, corruption))
        decision = shared("decision", (pipeline, corruption), lambda: model.decide_vectors(batches, has_face(probes)))

        columns = np.full(self.labels.max() + 1, -1)
        columns[enrolled] = np.arange(len(enrolled))
        seconds, unconverged = totals(cost.seconds for cost in costs), totals(cost.unconverged for cost in costs)
        truth = columns[self.labels[split.test]]
        trial = Trial(split, enrolled, truth, decision, seconds, unconverged=unconverged)
        if not self.fold.shown:
            return trial
        explained = _explained(model, trial, batches)
        return attrs.evolve(trial, atoms=learned_atoms(model), objectives=objectives(model), explained=explained)

    def _run_pairs(self, pipeline: Pipeline, corruption: Corruption | None) -> Trial:
        split, seed, frames = self.fold.split, self.fold.seed, self.frames[pipeline.framing]
        assert split.pairs
        if corruption:
            raise FaceplugError("Pairs cannot be corrupted, since an image may be in both a training and a test pair.")
        front, spent = (pipeline.preprocess, pipeline.feature), _Cost({}, {})
        if not (fixed := Extractor.without_fitting(pipeline)):
            vectors, spent = self._once(
                "feature", front, lambda: pairs.fit_feature(pipeline, frames, self.labels, split, seed)
            )
        else:
            if front not in self._described:
                self._described[front], spent = self._once("feature", front, lambda: pairs.describe_all(fixed, frames))
            vectors = self._described[front]
        decision, cost = self._once(
            "decision", pipeline, lambda: pairs.decide(pipeline, vectors, has_face(frames), split, seed)
        )
        seconds, unconverged = (totals(tables) for tables in zip(spent, cost, strict=True))
        return Trial(split, np.arange(2), split.pairs[1].same.astype(int), decision, seconds, unconverged=unconverged)

    def _vectors(self, extractor: Extractor, probes: Frames, corruption: Corruption | None) -> list[Floats]:
        if corruption and not isinstance(extractor.size, int):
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
