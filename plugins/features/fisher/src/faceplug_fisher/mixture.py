"""A mixture of Gaussians over patches, and the Fisher vector that it gives a set of them.

A patch is a row whose last two values are its place in the face.
"""

from typing import NamedTuple

import numpy as np

from faceplug import Floats
from faceplug.maths import row_norms

_PLACE = 2
_WIDEST_PLACE = 0.01  # a variance, in face heights: each Gaussian keeps to one part of the face
_FLOOR = 1e-3  # added to every variance
_SOFTNESS = 1.5  # divides the log densities, so that a small change seldom moves a patch wholly to another Gaussian
_FAINTEST = -30  # a log posterior; lower ones would lead to slow denormal numbers
_AT_ONCE = 512  # patches, whose posteriors then stay in the processor's cache


class Mixture(NamedTuple):
    """Gaussians with diagonal covariances, one in each row."""

    weights: Floats
    means: Floats
    variances: Floats

    @classmethod
    def learn(cls, patches: Floats, count: int, rounds: int) -> "Mixture":
        """Expectation-maximisation, starting from the first `count` patches."""
        means = np.resize(patches, (count, patches.shape[1]))
        mixture = cls._bounded(np.ones((count, 1), np.float32), means, np.tile(patches.var(axis=0), (count, 1)))
        for _ in range(rounds):
            counts, sums, squares = mixture.moments(patches, 2)
            counts = counts + _FLOOR
            mixture = cls._bounded(counts, sums / counts, squares / counts - (sums / counts) ** 2)
        return mixture

    @classmethod
    def _bounded(cls, counts: Floats, means: Floats, variances: Floats) -> "Mixture":
        variances = variances.clip(0) + _FLOOR
        variances[:, -_PLACE:] = variances[:, -_PLACE:].clip(max=_WIDEST_PLACE)
        return cls(counts / counts.sum(), means, variances)

    def moments(self, patches: Floats, order: int) -> list[Floats]:
        """For each Gaussian, the sums of the posteriors, and of the patches' powers up to `order` weighted by them."""
        # A log density is linear in 1, the values and their squares, so one product gives them all.
        offsets = -(np.log(self.variances) + self.means**2 / self.variances).sum(axis=1, keepdims=True) / 2
        slopes = np.hstack([offsets, self.means / self.variances, -0.5 / self.variances]) / _SOFTNESS
        slopes[:, :1] += np.log(self.weights)
        total = np.zeros((len(slopes), 1 + order * patches.shape[1]), np.float32)
        for start in range(0, len(patches), _AT_ONCE):
            some = patches[start : start + _AT_ONCE].T
            powers = np.vstack([np.ones_like(some[:1]), some, some**2])
            logs = slopes @ powers
            logs -= logs.max(axis=0)
            densities = np.exp(np.maximum(logs, _FAINTEST, out=logs), out=logs)
            total += densities @ (powers[: total.shape[1]] / densities.sum(axis=0)).T
        return np.split(total, [1, 1 + patches.shape[1]][:order], axis=1)

    def fisher_vector(self, patches: Floats) -> Floats:
        """For each Gaussian, the unit direction in which the patches pull its mean."""
        counts, sums = self.moments(patches, 1)
        pulls = (sums - counts * self.means) / np.sqrt(self.variances)
        return (pulls / (row_norms(pulls)[:, None] + _FLOOR)).ravel()
