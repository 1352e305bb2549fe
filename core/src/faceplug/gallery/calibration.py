"""From the scores of people who were left out, to a threshold and what to expect of it."""

import math
from collections.abc import Sequence

import attrs
import numpy as np

from faceplug.maths.metrics import wilson_interval
from faceplug.support.errors import FaceplugError

DEFAULT_RATE = 0.01
FEWEST_PEOPLE = 3  # one to leave out, and two to tell apart
_ENOUGH_PEOPLE = 10
_FAR_OUT = 4  # interquartile ranges above the median


@attrs.frozen
class StrangerScores:
    """How the gallery treats people whom it does not know."""

    scores: Sequence[float] = ()
    """The best score of each photo whose person was left out, highest first."""
    people: int = 0


@attrs.frozen
class Calibration:
    """A threshold, and the share of strangers' photos that should pass it."""

    false_accept_rate: float
    """The rate that was asked for."""
    threshold: float | None
    """A face is named if its score is higher. None if nothing could be measured: then nobody is named."""
    expected: float | None
    """The rate to expect, which is higher than that if few people are enrolled."""
    at_most: float | None
    """The top of Wilson's 95% interval, with each person as one trial: their photos pass or fail together."""
    photos: int
    people: int
    too_small: bool
    """Whether too few strangers were tried to promise `false_accept_rate`."""
    inflated: bool = False
    """Whether the threshold is far above the usual stranger's score, as one photo under a wrong name makes it."""

    def __str__(self) -> str:
        if self.threshold is None or self.expected is None or self.at_most is None:
            return (
                f"The gallery is too small to calibrate, which takes {FEWEST_PEOPLE} people at the very least. "
                "It ranks candidates, but names nobody unless you set a threshold."
            )
        outlook = (
            f"Threshold {self.threshold:.3g}: expect about {self.expected:.1%} of strangers' photos to be accepted "
            f"(at most {self.at_most:.1%} with 95% confidence, from {self.photos} photos of "
            f"{self.people} people left out)."
        )
        if self.inflated:
            outlook += " It is unusually high, as when a photo has the wrong name: try `faceplug gallery audit`."
        if not self.too_small:
            return f"Calibrated to {100 * self.false_accept_rate:g}% false accepts. {outlook}"
        return (
            f"The gallery is too small to calibrate to {100 * self.false_accept_rate:g}% false accepts, which takes "
            f"{math.ceil(1 / self.false_accept_rate) - 1} photos of {_ENOUGH_PEOPLE} people or more. {outlook}"
        )


def calibrate(strangers: StrangerScores, rate: float) -> Calibration:
    """A new stranger outscores the k-th highest of n with probability k / (n + 1): take the largest k that will do."""
    if not 0 < rate < 1:
        raise FaceplugError(f"The false-accept rate must lie between 0 and 1, as 0.01 does for 1%, not {rate}.")
    count, people = len(strangers.scores), strangers.people
    if not count:
        return Calibration(rate, None, None, None, 0, 0, too_small=True)
    allowed = math.floor(rate * (count + 1))
    rank = max(allowed, 1)
    # Photos of one person are alike, so few people cannot vouch for a low rate, however many photos they have.
    share = max(rank / (count + 1), 1 / (people + 1))
    at_most = wilson_interval(share, people)[1]
    too_small = not allowed or people < _ENOUGH_PEOPLE
    threshold, (low, median, high) = strangers.scores[rank - 1], np.quantile(strangers.scores, [0.25, 0.5, 0.75])
    inflated = bool(threshold > median + _FAR_OUT * (high - low))
    return Calibration(rate, threshold, share, at_most, count, people, too_small, inflated)
