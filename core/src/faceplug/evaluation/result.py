"""What a run measured."""

import statistics
from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from faceplug.arrays import Floats, Ints
from faceplug.components.classifier import Decision
from faceplug.components.slots import describe
from faceplug.data.loading import Framed
from faceplug.evaluation.protocols import Split
from faceplug.pipeline import Pipeline


@attrs.frozen(eq=False)
class Trial:
    """One split, fitted and scored."""

    split: Split
    truth: Ints
    decision: Decision

    @property
    def accuracy(self) -> float:
        return float(np.mean(self.decision.scores.argmax(axis=1) == self.truth))


@attrs.frozen(eq=False)
class Result:
    """A pipeline's trials on one data set under one protocol."""

    pipeline: Pipeline
    dataset: str
    data: Framed
    protocol: str
    corrupt: str | None
    seed: int
    trials: Sequence[Trial]
    seconds: dict[str, float]

    @property
    def accuracies(self) -> list[float]:
        """One for each split: each fold of each repeat."""
        return [trial.accuracy for trial in self.trials]

    @property
    def accuracy(self) -> float:
        return statistics.fmean(self.accuracies)

    @property
    def deviation(self) -> float | None:
        """The standard deviation of the splits' accuracies, if there are several."""
        return statistics.stdev(self.accuracies) if len(self.trials) > 1 else None

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval for the accuracy. An image that is tested again is not new evidence."""
        count = len(np.unique(np.concatenate([trial.split.test for trial in self.trials])))
        share, z2 = self.accuracy, statistics.NormalDist().inv_cdf(0.975) ** 2 / count
        half = (z2 * share * (1 - share) + z2**2 / 4) ** 0.5
        return max(0, (share + z2 / 2 - half) / (1 + z2)), min(1, (share + z2 / 2 + half) / (1 + z2))

    @property
    def measures(self) -> dict[str, Floats]:
        """What else the rule measured, such as SCI: a value for each probe of each split."""
        decisions = [trial.decision for trial in self.trials]
        return {name: np.concatenate([one.measures[name] for one in decisions]) for name in decisions[0].measures}

    @property
    def duplicates(self) -> int:
        """How many test images had the very pixels of a training image, in any split."""
        prints, leaked = self.data.fingerprints, set()
        for trial in self.trials:
            trained = {prints[at] for at in trial.split.train}
            leaked |= {at for at in trial.split.test if prints[at] in trained}
        return len(leaked)

    def as_dict(self) -> dict[str, Any]:
        """What `faceplug run --json` prints. The sizes are those of the first split."""
        faces, first = self.data.faces, self.trials[0].split
        return {
            "accuracy": self.accuracy,
            "accuracies": self.accuracies,
            "deviation": self.deviation,
            "interval": self.interval,
            "n_images": len(faces.samples),
            "n_train": len(first.train),
            "n_test": len(first.test),
            "n_classes": len(self.data.classes),
            "dataset": self.dataset,
            "synthetic": faces.synthetic,
            "label": self.data.label,
            "protocol": self.protocol,
            "corrupt": self.corrupt,
            "measures": {
                name: {"mean": float(values.mean()), "probes": values.tolist()}
                for name, values in self.measures.items()
            },
            "seed": self.seed,
            "pipeline": {part: spec for part, spec in describe(self.pipeline).items() if part != "name"},
            "seconds": self.seconds,
            "skipped": [attrs.asdict(item) for item in faces.skipped],
            "passed_over": faces.passed_over,
            "unlabelled": self.data.unlabelled,
            "duplicates": self.duplicates,
        }
