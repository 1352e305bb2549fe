"""The nearest-subspace rule."""

import attrs
import numpy as np
from attrs.validators import ge

import faceplug
from faceplug import Decision, Floats, References, State, option
from faceplug.maths import principal_axes, unit_rows
from faceplug.parallel import products


@attrs.frozen
class Subspace(faceplug.Classifier):
    """The class whose references span the subspace nearest to the probe."""

    name = "subspace"

    dimension: int | None = option(
        None, "The most axes for a class; none means half the vectors' length, as a full span fits anything.", ge(1)
    )

    def fit(self, references: References, seed: int) -> State:
        vectors = unit_rows(references.vectors)
        most = self.dimension or max(1, vectors.shape[1] // 2)
        spans = [principal_axes(vectors[references.labels == label], most)[1] for label in range(references.n_classes)]
        return {"axes": np.vstack(spans), "ends": np.cumsum([len(span) for span in spans])}

    def decide(self, state: State, vectors: Floats) -> Decision:
        shares = np.split(products(unit_rows(vectors), state["axes"]) ** 2, state["ends"][:-1], axis=1)
        explained = np.column_stack([share.sum(axis=1) for share in shares])
        return Decision(-np.sqrt((1 - explained).clip(0)))
