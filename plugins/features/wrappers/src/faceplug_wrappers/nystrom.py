"""The feature `nystrom`."""

from typing import Literal

import attrs
import numpy as np
from attrs.validators import ge, gt

from faceplug import Citation, FaceplugError, Floats, State, option
from faceplug.maths import row_norms, unit_rows
from faceplug.parallel import map_rows, products
from faceplug_wrappers.wrapper import Wrapper

_ROUNDING = 1e-8  # as a share of the kernel matrix's largest eigenvalue


@attrs.frozen
class Nystrom(Wrapper):
    """Maps a feature so that inner products become a kernel's values, which makes any rule or learner a kernel one."""

    name = "nystrom"
    citations = (
        Citation(
            "Golts, A. and Elad, M.",
            2016,
            "Linearized kernel dictionary learning",
            "IEEE Journal of Selected Topics in Signal Processing",
        ),
    )

    kernel: Literal["gaussian", "polynomial"] = option("gaussian", "exp(-|a - b|^2 / spread), or (a.b)^degree.")
    width: float = option(2.0, "The Gaussian's spread, in mean squared distances between landmarks.", gt(0))
    degree: int = option(2, "The polynomial's degree.", ge(1))
    landmarks: int = option(2000, "The most training vectors, drawn at random, that the map is built on.", ge(1))
    n_components: int = option(500, "The most dimensions to keep.", ge(1))
    unit: bool = option(True, "Scale the inner feature's vectors to unit length first.")

    def fit_map(self, vectors: Floats, seed: int) -> State:
        landmarks = self._scaled(vectors[np.random.default_rng(seed).permutation(len(vectors))[: self.landmarks]])
        spread = self.width * 2 * float(landmarks.var(axis=0, dtype=np.float64).sum()) or 1.0
        energies, axes = np.linalg.eigh(self._similarities(landmarks, landmarks, spread))
        kept = np.flatnonzero(energies > _ROUNDING * energies[-1])[::-1][: self.n_components]
        if not len(kept):
            raise FaceplugError("The feature nystrom has nothing to build on: every training vector is zero.")
        return {"landmarks": landmarks, "spread": spread, "axes": (axes[:, kept] / np.sqrt(energies[kept])).T}

    def mapped(self, state: State, vectors: Floats) -> Floats:
        landmarks = state["landmarks"].astype(np.float64)

        def some(rows: Floats) -> Floats:
            similarities = self._similarities(self._scaled(rows), landmarks, state["spread"])
            return (similarities @ state["axes"].T).astype(np.float32)

        return map_rows(some, vectors, 256)

    def _scaled(self, vectors: Floats) -> Floats:
        return unit_rows(vectors) if self.unit else vectors

    def _similarities(self, rows: Floats, landmarks: Floats, spread: float) -> Floats:
        """In float64, since the map magnifies the kernel matrix's small eigenvalues."""
        inner = products(np.asarray(rows, np.float64), np.asarray(landmarks, np.float64))
        if self.kernel == "polynomial":
            return inner**self.degree
        squares = row_norms(rows)[:, None] ** 2 + row_norms(landmarks) ** 2 - 2 * inner
        return np.exp(-squares.clip(0) / spread)
