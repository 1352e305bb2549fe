"""Classifiers: decision rules that give each vector a score for each class."""

from abc import abstractmethod
from collections.abc import Set

import attrs

from faceplug.arrays import Floats, Ints, State
from faceplug.components.base import Component, Trait


@attrs.frozen
class References:
    """The known vectors that a rule is fitted on."""

    vectors: Floats
    labels: Ints
    """Class numbers from 0; every class has a vector."""
    parts: tuple[int, ...] = ()
    """The lengths of a vector's blocks or regions, if the feature declares any."""
    background: Floats = attrs.field(default=attrs.Factory(lambda self: self.vectors, takes_self=True))
    """The training vectors: the references themselves, unless the protocol keeps the two apart."""

    @property
    def n_classes(self) -> int:
        return int(self.labels.max()) + 1


@attrs.frozen
class Decision:
    """A rule's answer for a batch of probes."""

    scores: Floats
    """Probes x classes; higher is better."""
    measures: dict[str, Floats] = attrs.field(factory=dict)
    """What else the rule measured, one value for each probe."""


@attrs.frozen
class Classifier(Component):
    """Scores vectors against each class. Subclasses implement `fit` and `decide`."""

    kind = "classifier"

    @abstractmethod
    def fit(self, references: References, seed: int) -> State:
        """Whatever `decide` needs to know of the references."""

    @abstractmethod
    def decide(self, state: State, vectors: Floats) -> Decision:
        """Finite scores. A probe's scores do not depend on the other probes."""

    def feature_needs(self) -> Set[Trait]:
        """What the feature must give, where that depends on this rule's options."""
        return frozenset()
