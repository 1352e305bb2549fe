"""The frame of every decision rule that codes its probes."""

from abc import abstractmethod
from typing import Any

import attrs
import numpy as np

from faceplug.components.base import Trait
from faceplug.components.classifier import Classifier, Decision, References
from faceplug.components.coder import Coder
from faceplug.components.learner import Learner
from faceplug.components.slots import Spec, slot
from faceplug.maths import concentration, unit_rows
from faceplug.maths.dictionary import Dictionary
from faceplug.support.arrays import Codes, Floats, State


def rule_coder(default: Spec, *needs: Trait, open: bool = True) -> Any:
    """Declare the `coder` slot of a `CodingClassifier`, as in `rule_coder(use("omp", sparsity=20))`.

    `needs` are the traits that the coder must give. Unless the slot is `open`, the default cannot be replaced.
    """
    offers = (Trait.LABELLED_ATOMS, Trait.DENSE_CODES)
    return slot("coder", default, "Codes each probe.", needs=needs, offers=offers, open=open)


def rule_learner(default: Spec, need: Trait = Trait.LABELLED_ATOMS) -> Any:
    """Declare the `learner` slot of a `CodingClassifier`: its default, as `use(name)`, and the trait it must give."""
    return slot("learner", default, "Makes the dictionary from the references.", needs=[need], offers=[Trait.LABELS])


@attrs.frozen
class CodingClassifier(Classifier):
    """Scales vectors to unit norm, learns a dictionary, and measures each probe's sparsity and SCI.

    Subclasses declare the two slots and implement `judge`.
    """

    coder: Coder = attrs.field(kw_only=True)
    learner: Learner = attrs.field(kw_only=True)

    @abstractmethod
    def judge(self, signals: Floats, dictionary: Dictionary) -> tuple[Floats, Codes]:
        """The scores of unit-norm probes, and the codes behind them."""

    def fit(self, references: References, seed: int) -> State:
        return {"dictionary": self.learner.learn(unit_rows(references.vectors), references.labels, seed=seed)}

    def decide(self, state: State, vectors: Floats) -> Decision:
        dictionary = state["dictionary"]
        scores, codes = self.judge(unit_rows(vectors), dictionary)
        measures: dict[str, Floats] = {"sparsity": np.diff(codes.indptr).astype(np.float32)}
        if dictionary.labels is not None:
            measures["sci"] = concentration(codes, dictionary.labels)
        return Decision(scores, measures)
