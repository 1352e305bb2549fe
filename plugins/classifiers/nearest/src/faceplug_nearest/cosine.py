"""The rule for vectors whose directions mean the same for everyone, as a pretrained model's do."""

import attrs
import numpy as np

import faceplug
from faceplug import Decision, Floats, References, State, Trait
from faceplug.maths import class_means, unit_rows
from faceplug.parallel import products


@attrs.frozen
class Cosine(faceplug.Classifier):
    """The cosine to each class's mean direction. It stores one vector for each class, however many images it has."""

    name = "cosine"
    gives = frozenset({Trait.COSINES})
    fits_at_once = True

    def fit(self, references: References, seed: int) -> State:
        return {"means": unit_rows(class_means(unit_rows(references.vectors), references.labels))}

    def decide(self, state: State, vectors: Floats) -> Decision:
        return Decision(products(unit_rows(vectors), state["means"]))

    def score_pairs(self, state: State, first: Floats, second: Floats) -> Floats:
        return np.vecdot(unit_rows(first), unit_rows(second))
