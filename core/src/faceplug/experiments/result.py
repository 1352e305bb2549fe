"""What one contender measured on one task."""

import functools
import statistics
from collections.abc import Mapping, Sequence
from typing import Any

import attrs
import numpy as np

from faceplug.components.base import Component
from faceplug.experiments import pairs
from faceplug.experiments.axes import Contender, Task
from faceplug.experiments.loading import LoadedData
from faceplug.experiments.trials import Trial, totals
from faceplug.maths import metrics
from faceplug.pipeline.compose import compose
from faceplug.pipeline.pipeline import Pipeline
from faceplug.support.arrays import Floats, Ints
from faceplug.support.convergence import unconverged_note
from faceplug.support.errors import some

FALSE_ACCEPT_RATES = (0.001, 0.01, 0.1)
_PHASES = {
    "fit seconds": ("tune", "preprocess training", "fit feature", "extract training", "fit classifier"),
    "test seconds": ("preprocess", "extract", "classify"),
}


@attrs.frozen(eq=False, repr=False)
class Measurement:
    """The trials of one cell of a table, and their metrics. Users get it as a `faceplug.Result`."""

    contender: Contender
    task: Task
    setting: Sequence[Component]
    """The components that made the task: its reader, its protocol and any corruption."""
    data: LoadedData
    seed: int
    trials: Sequence[Trial]
    reading: float = 0.0
    """Seconds spent on reading the images."""
    stored: Mapping[str, Any] = attrs.field(factory=dict)
    """If it was loaded from a results folder, what `as_dict` gave when that was written."""
    repeats: int = 1

    def __repr__(self) -> str:
        low, high = self.interval
        where = f"{self.contender.title} on {self.task.title}, {self.task.protocol}"
        return f"Result({where}: accuracy {self.accuracy:.1%}, 95% interval {low:.1%} to {high:.1%})"

    @property
    def pipeline(self) -> Pipeline:
        """The pipeline of the first split. Only tuning makes those of others differ."""
        return compose(**self.stored["pipeline"]) if self.stored else self.contender.candidates[self.trials[0].chosen]

    @property
    def is_pairs(self) -> bool:
        """Whether it verified pairs, and did not identify people."""
        return self.trials[0].split.pairs is not None

    @property
    def class_names(self) -> Sequence[str]:
        """What a probe can be taken for."""
        return ("two people", "one person") if self.is_pairs else self.data.classes

    @property
    def people(self) -> list[str]:
        """Whom each sample shows."""
        return [sample.attributes.get("person") or sample.attributes[self.data.label] for sample in self.data.samples]

    @property
    def standard_error(self) -> float | None:
        """Of the mean over the folds of pairs, as LFW reports it. Other splits overlap, so they have none."""
        return (
            self.deviation / (len(self.trials) / self.repeats) ** 0.5
            if self.is_pairs and self.deviation is not None
            else None
        )

    @functools.cached_property
    def accuracies(self) -> list[float]:
        """One for each split: each fold of each repeat."""
        return [trial.accuracy for trial in self.trials]

    @property
    def accuracy(self) -> float:
        """The mean over the splits, from 0 to 1. A probe without a face counts as a miss."""
        return statistics.fmean(self.accuracies)

    @property
    def deviation(self) -> float | None:
        """The standard deviation of the splits' accuracies, if there are several."""
        return statistics.stdev(self.accuracies) if len(self.trials) > 1 else None

    @property
    def interval(self) -> tuple[float, float]:
        """The accuracy's 95% interval. A group counts once, however large it is and however often it is tested."""
        if self.is_pairs:
            return metrics.wilson_interval(self.accuracy, len(self._known_probes) / self.repeats)
        sizes = np.bincount(self.data.groups[np.unique(self._known_probes)])
        # Kish's effective count: the number of groups, or less where a few large ones decide the accuracy.
        return metrics.wilson_interval(self.accuracy, float(sizes.sum() ** 2 / (sizes @ sizes)))

    @functools.cached_property
    def cmc(self) -> Floats:
        """For k from 1, the share of probes whose class is among the best k."""
        return metrics.cmc(self._scored)

    @functools.cached_property
    def roc(self) -> metrics.Curve:
        """True against false accepts, when each probe claims each class in turn, or over all folds' pairs."""
        if self.is_pairs:
            scores, truth = map(np.concatenate, zip(*self._scored, strict=True))
            return metrics.Curve.of(scores[truth == 1, 1], scores[truth == 0, 1], int(truth.sum()))
        return metrics.roc(self._scored)

    @functools.cached_property
    def open_set(self) -> metrics.Curve | None:
        """Probes named rightly against strangers accepted. None if the protocol has no strangers."""
        return metrics.open_set(self._scored)

    @property
    def confusion(self) -> Ints:
        """True class x predicted class, summed over the splits. Strangers and probes without a face are left out."""
        predicted = np.concatenate([trial.predicted[trial.truth >= 0] for trial in self.trials])
        truth = np.concatenate([trial.enrolled[trial.truth[trial.truth >= 0]] for trial in self.trials])
        return metrics.confusion(truth[predicted >= 0], predicted[predicted >= 0], len(self.class_names))

    @property
    def measures(self) -> dict[str, Floats]:
        """What else the rule measured, such as SCI: a value for each probe with a face, in each split."""
        found = [trial.decision.measures for trial in self.trials]
        scored = np.concatenate([trial.predicted >= 0 for trial in self.trials])
        names = [name for name in found[0] if scored.any() and all(name in one for one in found)]
        return {name: np.concatenate([one[name] for one in found])[scored] for name in names}

    @property
    def no_face(self) -> list[str]:
        """The images in which the cropper found no face. They were left out of training, and are misses as probes."""
        return self.stored.get("no_face_files", []) if self.stored else self._images_of_origin(None)

    @property
    def taken_whole(self) -> list[str]:
        """The images that the cropper took for crops already, and left whole."""
        return self._images_of_origin("whole") if not self.stored and self.pipeline.croppers else []

    @property
    def seconds(self) -> dict[str, float]:
        """By stage, summed over the splits."""
        return {"read": self.reading} | totals(trial.seconds for trial in self.trials)

    @property
    def unconverged(self) -> dict[str, int]:
        """By solver, how many problems reached its step limit, over all splits."""
        return totals(trial.unconverged for trial in self.trials)

    def split_seconds(self, *stages: str) -> float:
        """What these stages take for one split: the median, since the first may also load or compile kernels."""
        return statistics.median(sum(trial.seconds.get(stage, 0) for stage in stages) for trial in self.trials)

    def figure(self, measure: str) -> float:
        """One number by name: `accuracy` in percent, `fit seconds`, `test seconds`, or the mean of a rule's measure."""
        if measure == "accuracy":
            return 100 * self.accuracy
        return self.split_seconds(*_PHASES[measure]) if measure in _PHASES else float(self.measures[measure].mean())

    @property
    def duplicates(self) -> int:
        """How many test images had the very pixels of a training image, in any split."""
        if self.stored:
            return self.stored["duplicates"]
        prints, leaked = self.data.fingerprints, set()
        for trial in self.trials:
            trained = {prints[at] for at in trial.split.train}
            leaked |= {at for at in trial.split.test if prints[at] in trained}
        return len(leaked)

    def p_value(self, other: "Measurement") -> float:
        """How likely so large a difference in accuracy is by chance, for two results on the same splits.

        This is the paired permutation test. Each person's lead is summed over all their images and all splits, and is
        one observation: one person's probes share their training images, so they succeed or fail together.
        """
        leads = [mine.hits - theirs.hits for mine, theirs in zip(self.trials, other.trials, strict=True)]
        numbers = np.unique(self.people, return_inverse=True)[1]
        return metrics.people_test(np.bincount(numbers[self._known_probes], np.concatenate(leads)).astype(float))

    def notes(self) -> list[str]:
        """What a reader of the figures should know."""
        return self.stored.get("notes", []) if self.stored else [*self.data_notes(), *self.method_notes()]

    def method_notes(self) -> list[str]:
        notes, total = [], len(self.data.samples)
        if self.is_pairs:
            notes.append(f"in LFW's terms, the protocol is {self._lfw_protocol}")
            if not pairs.scores_pairs(self.pipeline.classifier):
                notes.append(
                    f"the rule {self.pipeline.classifier.name} cannot score a pair, so the vectors' cosine is used"
                )
        if missed := self.no_face:
            notes.append(
                f"no face was found in {len(missed)} of {total} images ({some(missed, 3)}); "
                "they are left out of training, and count as misses when tested"
            )
        if whole := self.taken_whole:
            notes.append(f"{len(whole)} of {total} images look like crops already, and were taken whole")
        return notes + [unconverged_note(solver, count) for solver, count in self.unconverged.items()]

    def data_notes(self) -> list[str]:
        faces = self.data.faces
        counts = {
            "files and empty folders passed over, as they are not samples": faces.passed_over,
            f"images left out, as they have no {self.data.label}": self.data.unlabelled,
            "test images with the same pixels as a training image": self.duplicates,
            "test images of people who do not train, which count as strangers": (self.trials[0].truth < 0).sum(),
            "images of other people in the generic set": len(self.trials[0].split.generic),
        }
        return [
            *faces.notes,
            *(f"{what}: {count}" for what, count in counts.items() if count),
            *(f"skipped {item.file}: {item.reason}" for item in faces.skipped),
        ]

    def as_dict(self, each_probe: bool = True) -> dict[str, Any]:
        """What `faceplug run --json` prints. The sizes are those of the first split."""
        if self.stored:
            return dict(self.stored)
        faces, first = self.data.faces, self.trials[0]
        verification: dict[str, Any] = {}
        if first.split.pairs:
            verification = {"n_train": len(first.split.pairs[0].same), "n_test": len(first.truth), "cmc": []}
            verification |= {"standard_error": self.standard_error, "lfw_protocol": self._lfw_protocol}
        return {
            "accuracy": self.accuracy,
            "accuracies": self.accuracies,
            "deviation": self.deviation,
            "interval": self.interval,
            "cmc": self.cmc[:20].tolist(),
            "eer": self.roc.equal_error,
            "auc": self.roc.area,
            "tar_at_far": _at_rates(self.roc),
            "open_set_at_far": self.open_set and _at_rates(self.open_set),
            "measures": {
                name: {"mean": float(values.mean())} | ({"probes": values.tolist()} if each_probe else {})
                for name, values in self.measures.items()
            },
            "n_images": len(faces.samples),
            "n_train": len(first.split.train),
            "n_test": len(first.split.test),
            "n_classes": len(first.enrolled),
            "dataset": self.setting[0].name,
            "synthetic": faces.synthetic,
            "label": self.data.label,
            "protocol": self.task.protocol,
            "corrupt": self.task.corrupt,
            "seed": self.seed,
            "pipeline": self.pipeline.spec,
            "tuned": [trial.chosen for trial in self.trials if trial.chosen],
            "seconds": self.seconds,
            "skipped": [attrs.asdict(item) for item in faces.skipped],
            "no_face": len(self.no_face),
            "no_face_files": self.no_face,
            "taken_whole": len(self.taken_whole),
            "unconverged": self.unconverged,
            "notes": self.notes(),
            "passed_over": faces.passed_over,
            "unlabelled": self.data.unlabelled,
            "duplicates": self.duplicates,
        } | verification

    @property
    def _lfw_protocol(self) -> str:
        return pairs.lfw_protocol(self.pipeline, generic=self.task.generic is not None)

    def _images_of_origin(self, origin: str | None) -> list[str]:
        origins = self.data.origins[self.pipeline.framing]
        return [sample.name for sample, own in zip(self.data.samples, origins, strict=True) if own == origin]

    @property
    def _scored(self) -> list[metrics.Scored]:
        return [(trial.decision.scores, trial.truth) for trial in self.trials]

    @property
    def _known_probes(self) -> Ints:
        return np.concatenate([trial.probes[trial.truth >= 0] for trial in self.trials])


def _at_rates(curve: metrics.Curve) -> dict[str, float]:
    return {str(rate): curve.true_at(rate) for rate in FALSE_ACCEPT_RATES}
