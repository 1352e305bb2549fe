"""The interval of one method's lead over another, by inverting `people_test`."""

import math

import numpy as np

from faceplug.maths.metrics import people_test
from faceplug.support.arrays import Floats

LEVEL = 0.05
_STEPS = 20  # the least mean size of the whole numbers that stand for the leads
_HALVINGS = 14


def lead_p(leads: Floats, probes: Floats, supposed: float = 0.0) -> float:
    """The p that the true lead for a probe is `supposed`, given each person's summed lead and number of probes."""
    rest = leads - supposed * probes
    size = float(abs(rest).mean())
    # The test counts whole numbers. A whole factor leaves its answer for whole leads as it is.
    return people_test(np.round(rest * math.ceil(_STEPS / size))) if size > 1e-9 else 1.0


def lead_interval(leads: Floats, probes: Floats) -> tuple[float, float]:
    """The leads for a probe that the test does not reject. With fewer than seven people it rejects none."""
    middle, each = float(leads.sum() / probes.sum()), leads / probes
    reach = float(np.ptp(each)) + 1e-6

    def end(outside: float) -> float:
        if lead_p(leads, probes, outside) >= LEVEL:
            return math.copysign(math.inf, outside - middle)
        inside = middle
        for _ in range(_HALVINGS):
            # Zero is tried first, so that the interval leaves it out just when the test rejects it.
            tried = 0.0 if inside * outside < 0 else (inside + outside) / 2
            inside, outside = (tried, outside) if lead_p(leads, probes, tried) >= LEVEL else (inside, tried)
        return inside

    return end(middle - reach), end(middle + reach)
