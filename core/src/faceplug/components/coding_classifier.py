"""The frame of every decision rule that codes its probes."""

from abc import abstractmethod
from typing import Any

import attrs
import numpy as np

from faceplug.arrays import Codes, Floats, State
from faceplug.components.base import Trait
from faceplug.components.classifier import Classifier, Decision, References
from faceplug.components.coder import Coder
from faceplug.components.learner import Learner
from faceplug.components.slots import Spec, slot
from faceplug.dictionary import Dictionary
from faceplug.maths import concentration, unit_rows


def rule_coder(default: Spec, *needs: Trait, open: bool = True) -> Any:
    """The `coder` slot of a rule whose atoms are labelled."""
    offers = (Trait.LABELLED_ATOMS, Trait.DENSE_CODES)
    return slot("coder", default, "Codes each probe.", needs=needs, offers=offers, open=open)


def rule_learner(default: Spec, need: Trait = Trait.LABELLED_ATOMS) -> Any:
    """The `learner` slot of a rule."""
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
