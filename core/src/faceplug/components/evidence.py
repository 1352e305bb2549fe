"""What a claim rests on: figures that remember how they came about, and the lead of one over another."""

import math
from collections.abc import Mapping
from typing import Any

import attrs
import numpy as np

from faceplug.maths.leads import lead_interval, lead_p


class Figure(float):
    """A measured number with what a test needs: the figure for each person, or else the span that noise allows."""

    people: Mapping[str, tuple[float, int]] | None = None
    """For each person, the share of hits or the mean of a measure, and the number of probes."""
    unit: float = 1.0
    """What `people`'s values are multiplied by to give the figure: 100 for a percentage."""
    span: tuple[float, float] | None = None


@attrs.frozen
class Lead:
    """How far one figure is above another, where a claim says that it is more than `needed`.

    Attributes:
        interval: the 95% interval, or for times what noise allows. None if the figures were plain numbers.
        p: how likely a lead so far from `needed` is by chance. None for times and plain numbers.
    """

    label: str
    value: float
    needed: float = 0.0
    interval: tuple[float, float] | None = None
    p: float | None = None

    @classmethod
    def between(cls, label: str, first: float, second: float, needed: float = 0.0) -> "Lead":
        """The lead of `first` over `second`, each as `Findings` gave it. Arithmetic on a figure loses its evidence."""
        lead = cls(label, first - second, needed)
        if not (isinstance(first, Figure) and isinstance(second, Figure)):
            return lead
        if first.span and second.span:
            return attrs.evolve(lead, interval=(first.span[0] - second.span[1], first.span[1] - second.span[0]))
        mine, theirs = first.people or {}, second.people or {}
        if not (shared := sorted(mine.keys() & theirs.keys())):
            return lead
        # Under different protocols a person's probes differ in number, so the rates are compared.
        probes = np.array([(mine[person][1] + theirs[person][1]) / 2 for person in shared])
        leads = probes * [mine[person][0] - theirs[person][0] for person in shared]
        low, high = lead_interval(leads, probes)
        p = lead_p(leads, probes, needed / first.unit)
        return attrs.evolve(lead, interval=(low * first.unit, high * first.unit), p=p)

    def __str__(self) -> str:
        digits = 3 if max(map(abs, (self.value, *(self.interval or ())))) < 1 else 1
        text = f"{self.label}: {self.value:+.{digits}f}"
        if self.interval and all(map(math.isfinite, self.interval)):
            text += f" ({self.interval[0]:+.{digits}f} to {self.interval[1]:+.{digits}f})"
        elif self.interval:
            text += " (too few people for an interval)"
        return text + (f"; the claim needs {self.needed:+.3g}" if self.needed else "")

    def as_dict(self) -> dict[str, Any]:
        """For JSON, in which an unbounded end is null."""
        ends = self.interval and [end if math.isfinite(end) else None for end in self.interval]
        return {"label": self.label, "lead": self.value, "needed": self.needed, "interval": ends, "p": self.p}
