"""Trials on one split. Pipelines that begin alike share those stages."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, TypeVar

import attrs
import numpy as np

from faceplug.arrays import Floats, Ints
from faceplug.components.classifier import Decision
from faceplug.data.frames import Framing, stack
from faceplug.data.loading import Framed
from faceplug.evaluation.atoms import learned_atoms
from faceplug.evaluation.corruption import Corruption
from faceplug.evaluation.metrics import ranks
from faceplug.evaluation.protocols import Protocol, Split
from faceplug.evaluation.terms import Contender
from faceplug.pipeline import Extractor, Pipeline
from faceplug.progress import stage, stopwatch, track
from faceplug.seeds import split_seed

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

    @property
    def hits(self) -> Floats:
        """For each probe of an enrolled class, 1 if its class scored highest."""
        return (ranks(self.decision.scores, self.truth) == 1).astype(float)

    @property
    def accuracy(self) -> float:
        return float(self.hits.mean())


@attrs.frozen(eq=False)
class Deal:
    """A split with its share of the seed and, if anything is tuned, the folds within its training side."""

    split: Split
    seed: int
    folds: Sequence[Split] = ()


def deals(protocol: Protocol, data: Framed, repeats: int, seed: int, tuning: bool) -> list[Deal]:
    """Every split of every repeat. They do not depend on the pipeline."""
    return [
        Deal(
            split,
            split_seed(seed, "fit", repeat, fold),
            protocol.inner_splits(data, split, split_seed(seed, "tune", repeat, fold)) if tuning else (),
        )
        for repeat in range(repeats)
        for fold, split in enumerate(protocol.splits(data, split_seed(seed, "split", repeat)))
    ]


class Bench:
    """Fits on a split's training side, which is all that fitting and tuning see, and scores its test side."""

    def __init__(self, frames: Mapping[Framing, Sequence[Floats]], labels: Ints, deal: Deal) -> None:
        self.frames, self.labels, self.deal = frames, labels, deal
        self._latest: dict[Hashable, tuple[Hashable, Any, dict[str, float]]] = {}

    def trial(self, contender: Contender, corrupt: str | None = None) -> Trial:
        chosen, seconds = next(iter(contender.candidates)), dict[str, float]()
        if len(contender.candidates) > 1:
            chosen, seconds = self._once("tuning", contender, lambda: self._tune(contender.candidates))
        trial = self._run(contender.candidates[chosen], corrupt)
        return attrs.evolve(trial, chosen=chosen, seconds={**seconds, **trial.seconds})

    @stage("tune")
    def _tune(self, candidates: Mapping[str, Pipeline]) -> str:
        """The candidate with the most hits over the folds; the first wins a tie."""
        hits = dict.fromkeys(candidates, 0.0)
        for fold in track(self.deal.folds, "Tuning", len(self.deal.folds)):
            bench = Bench(self.frames, self.labels, Deal(fold, self.deal.seed))
            for choice, pipeline in candidates.items():
                hits[choice] += bench._run(pipeline, None).hits.sum()
        return max(hits, key=hits.__getitem__)

    def _run(self, pipeline: Pipeline, corrupt: str | None) -> Trial:
        split, seed, frames = self.deal.split, self.deal.seed, self.frames[pipeline.framing]
        enrolled, labels = np.unique(self.labels[split.train], return_inverse=True)
        front, seconds = (pipeline.preprocess, pipeline.feature), dict[str, float]()

        def shared(step: Hashable, inputs: Hashable, compute: Callable[[], T]) -> T:
            value, spent = self._once(step, inputs, compute)
            seconds.update({name: seconds.get(name, 0) + time for name, time in spent.items()})
            return value

        training = [frames[at] for at in split.train]
        extractor, known = shared(
            "feature", front, lambda: pipeline.fit_feature(training, labels, seed, split.references)
        )
        state = shared("classifier", pipeline, lambda: pipeline.fit_classifier(known, seed))
        batches = shared(("probes", corrupt), front, lambda: self._probes(extractor, corrupt))
        decision = shared("decision", (pipeline, corrupt), lambda: pipeline.decide(state, batches))

        columns = np.full(self.labels.max() + 1, -1)
        columns[enrolled] = np.arange(len(enrolled))
        return Trial(
            split, enrolled, columns[self.labels[split.test]], decision, seconds, atoms=learned_atoms(extractor, state)
        )

    def _probes(self, extractor: Extractor, corrupt: str | None) -> list[Floats]:
        framing = extractor.pipeline.framing
        probes = [self.frames[framing][at] for at in self.deal.split.test]
        if corrupt:
            images = stack(probes, extractor.size, framing.colour)
            probes = list(Corruption.parse(corrupt).apply(images, split_seed(self.deal.seed, "corrupt")))
        return list(extractor.batches(probes))

    def _once(self, step: Hashable, inputs: Hashable, compute: Callable[[], T]) -> tuple[T, dict[str, float]]:
        """A stage's result and seconds. Only the latest is kept, so callers put like trials side by side."""
        if step not in self._latest or self._latest[step][0] != inputs:
            self._latest.pop(step, None)
            with stopwatch() as seconds:
                self._latest[step] = inputs, compute(), seconds
        return self._latest[step][1:]
