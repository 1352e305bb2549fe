"""Learners: signals to a dictionary."""

from abc import abstractmethod

import attrs
import numpy as np
from numpy.typing import ArrayLike

from faceplug.components.base import Component, Trait
from faceplug.maths.dictionary import Dictionary
from faceplug.parallel import jobs
from faceplug.support.arrays import Floats, Ints, as_labels, as_matrix, check_shape
from faceplug.support.convergence import reporting_once
from faceplug.support.errors import FaceplugError
from faceplug.support.seeds import split_seed


@attrs.frozen
class Lesson:
    """What `Learner.train` is given: the checked `signals`, any `labels` and `start`, and the random source `rng`."""

    signals: Floats
    """Finite, read-only float32, one or more rows."""
    labels: Ints | None
    """Each signal's class number, if known."""
    start: Dictionary | None
    """A dictionary to improve. Always None unless the learner gives `Trait.WARM_START`."""
    rng: np.random.Generator
    objective: list[float] = attrs.field(factory=list)
    """A learner appends what it minimises after each round. The dictionary keeps it, and the report plots it."""

    @property
    def classes(self) -> Ints:
        """`labels`, for a learner that cannot do without them."""
        if self.labels is None:
            raise FaceplugError("This learner needs the signals' labels: learn(signals, labels).")
        return self.labels

    def seed(self) -> int:
        """A fresh seed, for a learner that this one drives."""
        return int(self.rng.integers(2**32))


@attrs.frozen
class Learner(Component):
    """Makes a dictionary that suits the signals. Subclasses implement `train`."""

    kind = "learner"

    def learn(
        self,
        signals: ArrayLike,
        labels: ArrayLike | None = None,
        *,
        seed: int = 0,
        start: Dictionary | ArrayLike | None = None,
    ) -> Dictionary:
        """Learn from `signals` (count x dimension) and their class numbers, if any.

        `start` is a dictionary, or its atoms as rows, to improve in place of a fresh one. It sets the number of atoms.
        """
        matrix = as_matrix(signals, "signals")
        if not len(matrix):
            raise FaceplugError("There are no signals to learn from.")
        if start is not None and Trait.WARM_START not in self.gives:
            raise FaceplugError(f"The learner {self.name} cannot start from a given dictionary.")
        if start is not None:
            start = start if isinstance(start, Dictionary) else Dictionary(start)
            check_shape(start.atoms, (None, matrix.shape[1]), "atoms to start from")
        classes = None if labels is None else as_labels(labels, len(matrix), "signals")
        with jobs(None), reporting_once():
            lesson = Lesson(matrix, classes, start, np.random.default_rng(split_seed(seed)))
            dictionary = self.train(lesson)
        if lesson.objective:
            dictionary.objective = tuple(map(float, lesson.objective))
        return dictionary

    @abstractmethod
    def train(self, lesson: Lesson) -> Dictionary:
        """As `learn`, for checked input."""
