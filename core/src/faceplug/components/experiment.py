"""Experiments: a paper's protocol and claims, as data."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, Protocol

import attrs

from faceplug.components.citation import Citation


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
        keeps one value of the sweep whose path ends in that name, as in `blocks="4x2"`.
        """


class Verdict(NamedTuple):
    """Whether a claim `holds`, and what was `measured`, as text for the reader."""

    holds: bool
    measured: str

    @classmethod
    def above(cls, findings: Findings, study: str, *methods: str, measure: str = "accuracy") -> "Verdict":
        """Whether the first method's figure is above each other's, at every swept value."""
        first, *others = figures = [findings(study, method, measure) for method in methods]
        holds = all(mine > theirs for other in others for mine, theirs in zip(first, other, strict=True))
        texts = [" / ".join(f"{value:.3g}" for value in values) for values in figures]
        return cls(holds, "; ".join(f"{method} {text}" for method, text in zip(methods, texts, strict=True)))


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
