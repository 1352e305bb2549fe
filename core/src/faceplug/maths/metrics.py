"""Metrics, written once on the score matrix.

`scores` is probes x classes, higher for better. `truth` is each probe's column, or -1 for a stranger.
A score of minus infinity means that there was no face to compare: it is never ranked and never accepted.
"""

import statistics
from collections.abc import Iterable, Sequence

import attrs
import numpy as np

from faceplug.support.arrays import Floats, Ints

Scored = tuple[Floats, Ints]
"""One split's scores and truth."""


def ranks(scores: Floats, truth: Ints) -> Ints:
    """The rank, from 1, of each enrolled probe's class. The earlier column wins a tie, as in `argmax`."""
    scores, truth = scores[truth >= 0], truth[truth >= 0, None]
    own = np.take_along_axis(scores, truth, axis=1)
    ahead = (scores > own) | ((scores == own) & (np.arange(scores.shape[1]) < truth)) | np.isneginf(own)
    return 1 + ahead.sum(axis=1)


def cmc(splits: Sequence[Scored]) -> Floats:
    """For k from 1, the share of probes whose class is among the best k: the mean over the splits."""
    found, width = [ranks(*split) for split in splits], splits[0][0].shape[1]
    return np.mean([np.bincount(own - 1, minlength=width)[:width].cumsum() / len(own) for own in found], axis=0)


def confusion(truth: Ints, predicted: Ints, n_classes: int) -> Ints:
    """Counts: a row for each true class and a column for each predicted one."""
    return np.bincount(truth * n_classes + predicted, minlength=n_classes**2).reshape(n_classes, n_classes)


def wilson_interval(share: float, count: float) -> tuple[float, float]:
    """The 95% interval for a share observed in `count` trials."""
    z2 = statistics.NormalDist().inv_cdf(0.975) ** 2 / count
    half = (z2 * share * (1 - share) + z2**2 / 4) ** 0.5
    return max(0, (share + z2 / 2 - half) / (1 + z2)), min(1, (share + z2 / 2 + half) / (1 + z2))


@attrs.frozen(eq=False)
class Curve:
    """The rates of false and of true accepts as a threshold falls. Both rise from 0."""

    false: Floats
    true: Floats

    @classmethod
    def of(cls, genuine: Floats, impostor: Floats, attempts: int) -> "Curve":
        """Only the corners are kept: just before and at each genuine score. `attempts` were genuine."""
        levels, counts = np.unique(genuine[np.isfinite(genuine)], return_counts=True)
        ordered, reached = np.sort(impostor), np.cumsum([0, *counts[::-1]]) / attempts
        above = [len(ordered) - np.searchsorted(ordered, levels[::-1], side) for side in ("right", "left")]
        false = np.r_[0, np.column_stack(above).ravel() / len(ordered), 1]
        return cls(false, np.repeat(reached, 2))

    def true_at(self, false: float) -> float:
        """The best rate of true accepts at no more than this rate of false ones."""
        return float(self.true[self.false <= false].max())

    @property
    def area(self) -> float:
        """The area under the curve."""
        return float(np.trapezoid(self.true, self.false))

    @property
    def equal_error(self) -> float:
        """The rate at which false accepts and false rejects meet."""
        return float(np.interp(0, self.false + self.true - 1, self.false))


def roc(splits: Iterable[Scored]) -> Curve:
    """Verification: each probe claims each class in turn. The splits' scores are pooled."""
    masked = [(scores, truth[:, None] == np.arange(scores.shape[1])) for scores, truth in splits]
    genuine = np.concatenate([scores[own] for scores, own in masked])
    return Curve.of(genuine, np.concatenate([scores[~own] for scores, own in masked]), len(genuine))


def open_set(splits: Sequence[Scored]) -> Curve | None:
    """Open-set identification: enrolled probes accepted and rightly named, against strangers accepted."""
    best = np.concatenate([scores.max(axis=1) for scores, _ in splits])
    truth = np.concatenate([truth for _, truth in splits])
    right = np.concatenate([scores.argmax(axis=1) for scores, _ in splits]) == truth
    return Curve.of(best[right], best[truth < 0], int((truth >= 0).sum())) if (truth < 0).any() else None


def permutation_test(leads: Floats) -> float:
    """The exact two-sided p that each of these whole-numbered leads was as likely to go the other way.

    With leads of -1, 0 and 1 this is McNemar's exact test.
    """
    from scipy.special import gammaln

    sizes, counts = np.unique(abs(leads[leads != 0]).astype(int), return_counts=True)
    chances = np.ones(1)  # of each total of the leads that go one way
    for size, count in zip(sizes, counts, strict=True):
        wins = np.arange(count + 1)
        binomial = np.exp(gammaln(count + 1) - gammaln(wins + 1) - gammaln(count - wins + 1) - count * np.log(2))
        summed = np.zeros(len(chances) + size * count)
        for won in np.flatnonzero(binomial > 1e-30):
            summed[won * size : won * size + len(chances)] += binomial[won] * chances
        chances = summed
    fewer = round(min(leads[leads > 0].sum(), -leads[leads < 0].sum()))
    return min(1.0, 2 * float(chances[: fewer + 1].sum()))


def people_test(leads: Floats) -> float:
    """`permutation_test` on each person's lead, with an allowance for the people's not being quite independent.

    An error involves two people: the one in the probe, and the one whom it is taken for. In simulations that raised the
    variance by up to a quarter, so the p is that of a variance so much larger.
    """
    normal = statistics.NormalDist()
    return 2 * normal.cdf(normal.inv_cdf(max(permutation_test(leads) / 2, 1e-300)) / 1.25**0.5)


def holm(p_values: Sequence[float], family: int) -> list[float]:
    """The p values, raised by Holm's method to allow for their being picked from `family` comparisons."""
    order = np.argsort(p_values)
    raised = np.maximum.accumulate(np.take(p_values, order) * (family - np.arange(len(order)))).clip(max=1)
    return raised[np.argsort(order)].tolist()
