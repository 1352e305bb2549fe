"""The rules that take the nearest reference, or the nearest class mean."""

import functools
import itertools
from collections.abc import Set
from typing import Literal

import attrs
import numpy as np

import faceplug
from faceplug import Decision, Floats, References, State, Trait, option
from faceplug.maths import class_minimum, unit_rows
from faceplug.parallel import map_rows, products
from faceplug_nearest.cosine import Cosine

FACEPLUG_API = 1


@attrs.frozen
class Nearest(faceplug.Classifier):
    """The class of the nearest reference."""

    name = "nearest"
    fits_at_once = True

    metric: Literal["l2", "l1", "cosine", "chi-square", "block-l2"] = option(
        "l2", "The distance; block-l2 sums the Euclidean distances of the feature's blocks."
    )

    def feature_needs(self) -> Set[Trait]:
        return {Trait.PARTS} if self.metric == "block-l2" else set()

    def fit(self, references: References, seed: int) -> State:
        vectors = unit_rows(references.vectors) if self.metric == "cosine" else references.vectors
        parts = references.parts if self.metric == "block-l2" else vectors.shape[1:]
        return {"references": vectors, "labels": references.labels, "edges": [0, *itertools.accumulate(parts)]}

    def decide(self, state: State, vectors: Floats) -> Decision:
        return Decision(-class_minimum(self._distances(vectors, state), state["labels"]))

    def _distances(self, vectors: Floats, state: State) -> Floats:
        references = state["references"]
        if self.metric == "cosine":
            return 1 - products(unit_rows(vectors), references)
        if self.metric in ("l1", "chi-square"):
            from faceplug.kernels.distances import chi_square_distances, l1_distances

            return (l1_distances if self.metric == "l1" else chi_square_distances)(vectors, references)
        blocks = [slice(*edges) for edges in itertools.pairwise(state["edges"])]

        def summed(rows: Floats) -> Floats:
            return functools.reduce(np.add, (_euclidean(rows[:, block], vectors[:, block]) for block in blocks))

        return map_rows(summed, references, 256).T


def _euclidean(left: Floats, right: Floats) -> Floats:
    """In float64, because near neighbours' distances are small differences of large products."""
    left, right = left.astype(np.float64), right.astype(np.float64)
    squares = np.vecdot(left, left)[:, None] + np.vecdot(right, right) - 2 * (left @ right.T)
    return np.sqrt(squares.clip(0)).astype(np.float32)


@faceplug.hookimpl
def faceplug_classifiers() -> list[type[faceplug.Classifier]]:
    return [Nearest, Cosine]
