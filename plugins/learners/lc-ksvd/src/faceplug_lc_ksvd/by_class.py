"""One dictionary for each class."""

from typing import Any

import attrs
import numpy as np
from attrs.validators import ge

import faceplug
from faceplug import Citation, Dictionary, Lesson, Trait, option, slot, use
from faceplug.maths import labelled_directions


def size_option() -> Any:
    return option(None, "The size of the whole dictionary; none means 5 atoms for each class.", ge(1))


def driven(iterations: int, help: str) -> Any:
    """A slot for a learner that is handed its starting atoms."""
    return slot(
        "learner", use("ksvd", install="./plugins/learners/ksvd", iterations=iterations), help, needs=[Trait.WARM_START]
    )


def learn_by_class(learner: faceplug.Learner, lesson: Lesson, n_atoms: int | None) -> Dictionary:
    atoms, labels = labelled_directions(lesson.signals, lesson.classes, n_atoms, lesson.rng)
    classes, shares = np.unique(labels), []
    for label in faceplug.track(classes, "Classes", len(classes)):
        start, signals = Dictionary(atoms[labels == label]), lesson.signals[lesson.classes == label]
        learned = learner.learn(signals, seed=lesson.seed(), start=start)
        atoms[labels == label] = learned.atoms
        shares.append(np.multiply(learned.objective, len(signals) / len(lesson.signals)))
    return Dictionary(atoms, labels, objective=[sum(values) for values in zip(*shares, strict=False)])


@attrs.frozen
class Metaface(faceplug.Learner):
    """Metafaces: a small dictionary learned from each class alone."""

    name = "metaface"
    citations = (
        Citation(
            "Yang, M. and Zhang, L. and Yang, J. and Zhang, D.",
            2010,
            "Metaface learning for sparse representation based face recognition",
            "IEEE International Conference on Image Processing",
        ),
    )
    needs = frozenset({Trait.LABELS})
    gives = frozenset({Trait.LABELLED_ATOMS})

    n_atoms: int | None = size_option()
    coder: faceplug.Coder = slot(
        "coder", use("omp", install="./plugins/coders/omp"), "Codes the signals while learning.", follows_owner=True
    )
    learner: faceplug.Learner = driven(20, "Learns each class's atoms.")

    def train(self, lesson: Lesson) -> Dictionary:
        return learn_by_class(self.learner, lesson, self.n_atoms)
