"""The dictionary of sparse-representation classification: the training vectors themselves."""

import attrs
import numpy as np
from attrs.validators import ge

import faceplug
from faceplug import Dictionary, Lesson, Trait, option

FACEPLUG_API = 1


@attrs.frozen
class Samples(faceplug.Learner):
    """The training vectors as atoms, with their labels."""

    name = "samples"
    gives = frozenset({Trait.LABELLED_ATOMS})

    n_atoms: int | None = option(None, "Keep this many at random, evenly over the classes; none keeps all.", ge(1))

    def train(self, lesson: Lesson) -> Dictionary:
        signals, labels = lesson.signals, lesson.labels
        if self.n_atoms is None or self.n_atoms >= len(signals):
            return Dictionary(signals, labels)
        order = lesson.rng.permutation(len(signals))
        if labels is None:
            return Dictionary(signals[order[: self.n_atoms]])
        classes = np.unique(labels)
        if self.n_atoms < len(classes):
            raise faceplug.FaceplugError(f"n_atoms is {self.n_atoms}, too few for {len(classes)} classes.")
        turn = np.empty(len(order), int)  # classes take turns, so none is left out
        for label in classes:
            own = labels[order] == label
            turn[own] = np.arange(own.sum())
        kept = np.sort(order[np.argsort(turn, kind="stable")[: self.n_atoms]])
        return Dictionary(signals[kept], labels[kept])


@faceplug.hookimpl
def faceplug_learners() -> list[type[faceplug.Learner]]:
    return [Samples]
