"""Experiments: a paper's protocol and claims, as data."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, Protocol

import attrs

from faceplug.components.citation import Citation
from faceplug.components.evidence import Lead
from faceplug.maths.leads import LEVEL

SUPPORTED, CONTRADICTED, TOO_CLOSE = "supported", "contradicted", "too close to call"


@attrs.frozen
class Data:
    """A data set by its name, and how a study uses it: keys of a configuration file, such as `protocol`."""

    name: str
    settings: Mapping[str, Any] = attrs.field(factory=dict)


@attrs.frozen(kw_only=True)
class Study:
    """One table of a paper. It runs on `data` if the user has that, else on the first stand-in at hand."""

    data: Data
    stand_ins: Sequence[Data]
    config: Mapping[str, Any]
    """The keys of a configuration file, less the data sets: `methods`, `sweep`, `repeats` and so on."""


class Findings(Protocol):
    """What a claim is judged on."""

    def __call__(self, study: str, method: str, measure: str = "accuracy", **swept: object) -> list[float]:
        """A method's figures in a study: one for each swept value, in order.

        `measure` is `accuracy` (in percent), `sci`, `sparsity`, `fit seconds` or `test seconds`. A keyword
        keeps one value of the sweep whose path ends in that name, as in `blocks="4x2"`. Each figure carries
        the evidence that `Lead.between` tests.
        """


class _Finding(NamedTuple):
    holds: bool
    measured: str


class Verdict(_Finding):
    """Whether a claim `holds` on the bare figures, and what was `measured`, as text for the reader.

    One that is made by `of` or `above` also has the `leads` behind it, and its `outcome` comes from their tests.
    """

    leads: Sequence[Lead] = ()

    @classmethod
    def of(cls, leads: Sequence[Lead], measured: str) -> "Verdict":
        """The verdict on a claim that each of these leads is more than it needs to be."""
        verdict = cls(all(lead.value > lead.needed for lead in leads), measured)
        verdict.leads = tuple(leads)
        return verdict

    @classmethod
    def above(cls, findings: Findings, study: str, *methods: str, measure: str = "accuracy") -> "Verdict":
        """Whether the first method's figure is above each other's, at every swept value."""
        first, *others = figures = [findings(study, method, measure) for method in methods]
        places = [f" ({at + 1} of {len(first)})" if len(first) > 1 else "" for at in range(len(first))]
        leads = [
            Lead.between(f"{methods[0]} over {rival}{place}", mine, theirs)
            for rival, other in zip(methods[1:], others, strict=True)
            for place, mine, theirs in zip(places, first, other, strict=True)
        ]
        texts = [" / ".join(f"{value:.3g}" for value in values) for values in figures]
        return cls.of(leads, "; ".join(f"{method} {text}" for method, text in zip(methods, texts, strict=True)))

    @property
    def tested(self) -> bool:
        """Whether every lead has an interval."""
        return bool(self.leads) and all(lead.interval for lead in self.leads)

    @property
    def outcome(self) -> str:
        """`supported` if every lead is clear, `contradicted` if one clearly falls short, else `too close to call`."""
        if not self.tested:
            return SUPPORTED if self.holds else CONTRADICTED
        spans = [(lead, *lead.interval) for lead in self.leads if lead.interval]
        if all(low > lead.needed for lead, low, _ in spans):
            return SUPPORTED
        # One shortfall is enough, so each must allow for being picked from them all.
        short = any(high < lead.needed and (lead.p or 0) * len(spans) < LEVEL for lead, _, high in spans)
        return CONTRADICTED if short else TOO_CLOSE


class Claim(NamedTuple):
    """A paper's claim: its `text`, and a function that takes the `Findings` and gives a `Verdict`."""

    text: str
    judge: Callable[[Findings], Verdict]


@attrs.frozen(kw_only=True)
class Experiment:
    """What `faceplug reproduce` runs for a paper: its `studies`, by title, and the `claims` that they test."""

    kind: ClassVar[str] = "experiment"

    name: str
    description: str
    methods: Sequence[str]
    """The methods that the paper is behind; any of them finds it."""
    citations: Sequence[Citation]
    studies: Mapping[str, Study]
    claims: Sequence[Claim]

    def summary(self) -> str:
        return self.description
