"""K-SVD on the stack [Y, sqrt(alpha) Q, sqrt(beta) H]: Q marks the atoms of a signal's class, and H is one-hot.

With k atoms in a class, Q repeats that class's column of H k times. So the stack has the same inner
products as [Y, sqrt(k alpha + beta) H], which is what is learned here.
"""

from abc import abstractmethod

import attrs
import numpy as np
from attrs.validators import gt

import faceplug
from faceplug import Citation, Dictionary, Floats, Ints, Lesson, Trait, option, slot, use
from faceplug.maths import labelled_directions, one_hot, ridge, row_norms
from faceplug_lc_ksvd.by_class import driven, learn_by_class, size_option

_RIDGE = 1e-3
_JIANG = Citation(
    "Jiang, Z. and Lin, Z. and Davis, L. S.",
    2013,
    "Label consistent K-SVD: learning a discriminative dictionary for recognition",
    "IEEE Transactions on Pattern Analysis and Machine Intelligence",
)


@attrs.frozen
class Stacked(faceplug.Learner):
    """What the three stacked learners share."""

    needs = frozenset({Trait.LABELS})
    gives = frozenset({Trait.LABELLED_ATOMS, Trait.LINEAR_CLASSIFIER})

    n_atoms: int | None = size_option()
    label_weight: float = option(
        0.1, "The label terms' weight, relative to the signals: (k alpha + beta) / mean |y|^2.", gt(0)
    )
    coder: faceplug.Coder = slot(
        "coder", use("omp", install="./plugins/coders/omp", sparsity=30), "Codes the signals while learning."
    )
    starter: faceplug.Learner = driven(20, "Learns the starting atoms.")
    learner: faceplug.Learner = driven(50, "Learns from the stack.")

    @abstractmethod
    def class_weights(self, sizes: Floats) -> Floats:
        """k alpha + beta for classes of these numbers of atoms, over its value for the mean number."""

    def start(self, lesson: Lesson) -> Dictionary:
        return learn_by_class(self.starter, lesson, self.n_atoms)

    def train(self, lesson: Lesson) -> Dictionary:
        signals, start = lesson.signals, self.start(lesson)
        targets = one_hot(lesson.classes)
        sizes = np.ones(targets.shape[1]) if start.labels is None else np.bincount(start.labels).clip(1)
        scales = np.sqrt(self.label_weight * _energy(signals) * self.class_weights(sizes)).astype(np.float32)

        stacked_start = Dictionary(np.hstack([start.atoms, scales * self.regress(signals, lesson.classes, start)]))
        learned = self.learner.learn(np.hstack([signals, scales * targets]), seed=lesson.seed(), start=stacked_start)
        lesson.objective.extend(learned.objective)
        stack = learned.atoms
        # Dictionary divides both parts by the norm of the image part.
        return Dictionary(stack[:, : start.dimension], start.labels, stack[:, start.dimension :] / scales)

    def regress(self, signals: Floats, labels: Ints, dictionary: Dictionary) -> Floats:
        """The classifier from the signals' codes to their one-hot labels, by ridge regression."""
        return ridge(self.coder.encode(signals, dictionary).toarray(), one_hot(labels), _RIDGE * _energy(signals))


@attrs.frozen
class LcKsvd1(Stacked):
    """LC-KSVD1: codes are drawn to the atoms of their class, and a classifier is fitted afterwards."""

    name = "lc-ksvd1"
    citations = (_JIANG,)

    def class_weights(self, sizes: Floats) -> Floats:
        return sizes / sizes.mean()

    def train(self, lesson: Lesson) -> Dictionary:
        learned = super().train(lesson)
        return Dictionary(learned.atoms, learned.labels, self.regress(lesson.signals, lesson.classes, learned))


@attrs.frozen
class LcKsvd2(Stacked):
    """LC-KSVD2: codes are drawn to the atoms of their class, and the classifier is learned with them."""

    name = "lc-ksvd2"
    citations = (_JIANG,)

    ratio: float = option(4.0, "alpha / beta. It matters only where classes differ in their number of atoms.", gt(0))

    def class_weights(self, sizes: Floats) -> Floats:
        return (self.ratio * sizes + 1) / (self.ratio * sizes.mean() + 1)


@attrs.frozen
class DKsvd(Stacked):
    """Discriminative K-SVD: LC-KSVD2's stack at equal weight, started from one unlabelled dictionary."""

    name = "d-ksvd"
    citations = (
        Citation(
            "Zhang, Q. and Li, B.",
            2010,
            "Discriminative K-SVD for dictionary learning in face recognition",
            "IEEE Conference on Computer Vision and Pattern Recognition",
        ),
    )
    gives = frozenset({Trait.LINEAR_CLASSIFIER})

    def class_weights(self, sizes: Floats) -> Floats:
        return np.ones_like(sizes)

    def start(self, lesson: Lesson) -> Dictionary:
        atoms, _ = labelled_directions(lesson.signals, lesson.classes, self.n_atoms, lesson.rng)
        return self.starter.learn(lesson.signals, seed=lesson.seed(), start=Dictionary(atoms))


def _energy(signals: Floats) -> float:
    return float(np.mean(row_norms(signals) ** 2)) or 1.0
