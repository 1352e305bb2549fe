"""From the scores of people who were left out, to the bars that a face must clear and what to expect of them."""

import math
from collections.abc import Sequence
from statistics import NormalDist

import attrs
import numpy as np
from numpy.typing import NDArray

from faceplug.maths.metrics import wilson_interval
from faceplug.support.arrays import Floats
from faceplug.support.errors import FaceplugError

DEFAULT_RATE = 0.01
FEWEST_PEOPLE = 3  # one to leave out, and two to tell apart
_ENOUGH_PEOPLE = 10
_PAIR_RATE = 0.003  # how often a stranger is taken to pass a model's own threshold against one person's mean
# With a model's own threshold at hand, calibration can raise it from this many people, and replaces it from that many.
_CAN_RAISE, _REPLACES = 20, 200


@attrs.frozen
class StrangerScores:
    """How the gallery treats people whom it does not know: a value for each photo whose person was left out."""

    scores: Sequence[float] = ()
    """The best score, highest first."""
    people: int = 0
    leads: Sequence[float] = ()
    contrasts: Sequence[float] = ()
    pair_threshold: float | None = None
    """The model's own threshold for two photos, if it has one and the scores are on its scale."""


@attrs.frozen
class Calibration:
    """What a face needs to be named, and the share of strangers' photos that should get that far.

    Attributes:
        false_accept_rate: the rate that was asked for.
        threshold: the score to exceed. None if nothing could be measured, and then nobody is named.
        expected: the rate to expect, which is higher than the one asked for if few people are enrolled. None if the
            threshold is the model's own.
        at_most: the top of that rate's 95% interval. Each person is one trial, as their photos pass or fail together.
        photos: how many photos were tried as strangers.
        people: how many people those show.
        too_small: whether too few strangers were tried to set a threshold for `false_accept_rate`.
        lead: by how much the best score must also exceed the second best.
        contrast: by how many standard deviations it must also exceed the mean of the other people's scores.
    """

    false_accept_rate: float
    threshold: float | None
    expected: float | None
    at_most: float | None
    photos: int
    people: int
    too_small: bool
    lead: float | None = None
    contrast: float | None = None

    def accepts(self, scores: Floats) -> NDArray[np.bool_]:
        """For each row of scores, whether its best person is to be named."""
        accepted = scores.max(axis=1) > (np.inf if self.threshold is None else self.threshold)
        for bar, measure in ((self.lead, leads), (self.contrast, contrasts)):
            if bar is not None:
                accepted &= measure(scores) > bar
        return accepted

    def __str__(self) -> str:
        if self.threshold is None:
            return (
                f"The gallery is too small to calibrate, which takes {FEWEST_PEOPLE} people at the very least. "
                "It ranks candidates, but names nobody unless you set a threshold."
            )
        if self.expected is None or self.at_most is None:
            return (
                f"Threshold {self.threshold:.3g}, from the model's own. As the gallery grows, it will calibrate itself."
            )
        outlook = (
            f"Threshold {self.threshold:.3g}: expect about {self.expected:.1%} of strangers' photos to be given a name "
            f"(at most {self.at_most:.1%} with 95% confidence, from {self.photos} photos of {self.people} people)."
        )
        if self.expected <= self.false_accept_rate:
            return outlook
        return (
            f"{outlook} The gallery is too small to calibrate to {100 * self.false_accept_rate:g}%, which takes "
            f"{math.ceil(1 / self.false_accept_rate) - 1} people."
        )


def leads(scores: Floats) -> Floats:
    """For each row, the best score less the second best."""
    second, best = np.partition(scores, -2, axis=1)[:, -2:].T
    return best - second


def contrasts(scores: Floats) -> Floats:
    """For each row, the best score in standard deviations above the mean of the other finite scores."""
    others = np.isfinite(scores) & (np.arange(scores.shape[1]) != scores.argmax(axis=1)[:, None])
    mean, spread = (
        scores.mean(axis=1, where=others, dtype=float),
        np.where(others, scores, 0).std(axis=1, where=others, dtype=float),
    )
    return (scores.max(axis=1) - mean) / (spread + 1e-9)


def own_threshold(pair_threshold: float, rate: float, enrolled: int) -> float:
    """Each enrolled person is one more chance for a stranger, so the model's threshold rises with their number.

    Strangers' cosines are taken to be normal round zero. That overstates the rise for many people, so it stops at ten.
    """
    wanted, given = (
        NormalDist().inv_cdf(1 - share) for share in (rate / min(max(enrolled, 1), _ENOUGH_PEOPLE), _PAIR_RATE)
    )
    return pair_threshold * max(1, wanted / given)


def calibrate(strangers: StrangerScores, rate: float, enrolled: int) -> Calibration:
    """The bars for a gallery of `enrolled` people."""
    if not 0 < rate < 1:
        raise FaceplugError(f"The false-accept rate must lie between 0 and 1, as 0.01 does for 1%, not {rate}.")
    measured = _measured(strangers, rate)
    if strangers.pair_threshold is None or (enrolled >= _REPLACES and not measured.too_small):
        return measured
    own = own_threshold(strangers.pair_threshold, rate, enrolled)
    if enrolled >= _CAN_RAISE and measured.threshold is not None and measured.expected is not None:
        # A model's scores leave room to spare, so go on along the strangers' tail to the rate that was asked for.
        median, high = np.quantile(strangers.scores, [0.5, 0.9])
        threshold = measured.threshold + float(high - median) * math.log(max(measured.expected / rate, 1), 5)
        if threshold > own:
            return attrs.evolve(measured, threshold=threshold, expected=min(measured.expected, rate))
    return Calibration(rate, own, None, None, 0, 0, too_small=False)


def _measured(strangers: StrangerScores, rate: float) -> Calibration:
    """A new stranger outscores the k-th highest of n with probability k / (n + 1): take the largest k that will do."""
    count, people = len(strangers.scores), strangers.people
    if not count:
        return Calibration(rate, None, None, None, 0, 0, too_small=True)
    allowed = math.floor(rate * (count + 1))
    rank = max(allowed, 1)
    # Photos of one person are alike, so few people cannot vouch for a low rate, however many photos they have.
    share = max(rank / (count + 1), 1 / (people + 1))
    too_small = not allowed or people < _ENOUGH_PEOPLE
    # A photo unlike any enrolled one, in its light or its camera, can get high scores for everyone. It then does not
    # stand out for one person, so that is asked as well, but mildly: ten times the rate of strangers may do so.
    level = min(max(1 - 10 * rate, 0), 0.9)
    lead, contrast = (
        float(np.quantile(values, level)) if values else None for values in (strangers.leads, strangers.contrasts)
    )
    at_most = wilson_interval(share, people)[1]
    return Calibration(rate, strangers.scores[rank - 1], share, at_most, count, people, too_small, lead, contrast)
