"""The feature `whiten`."""

import attrs
import numpy as np
from attrs.validators import ge, le

from faceplug import FaceplugError, Floats, State, option
from faceplug.maths import principal_axes
from faceplug.parallel import products
from faceplug_wrappers.wrapper import Wrapper


@attrs.frozen
class Whiten(Wrapper):
    """Whitened PCA of any feature: its principal components, each divided by its standard deviation."""

    name = "whiten"

    n_components: int = option(100, "The most axes to keep.", ge(1))
    strength: float = option(1.0, "The power of the deviation that divides an axis; 0 is plain PCA.", ge(0), le(1))

    def fit_map(self, vectors: Floats, seed: int) -> State:
        mean = vectors.mean(axis=0, dtype=np.float64).astype(np.float32)
        values, axes = principal_axes(vectors - mean, self.n_components)
        if not len(axes):
            raise FaceplugError("The feature whiten finds no difference between the training images.")
        deviations = values / np.sqrt(len(vectors) - 1)
        return {"mean": mean, "axes": (axes / deviations[:, None] ** self.strength).astype(np.float32)}

    def mapped(self, state: State, vectors: Floats) -> Floats:
        return products(vectors - state["mean"], state["axes"])
