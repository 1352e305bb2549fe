"""Probabilistic collaborative representation. With x_c D_c the share of class c among K, a code minimises

|y - x D|^2 + penalty |x|^2 + agreement / K * sum over c of |x D - x_c D_c|^2.
"""

import attrs
import numpy as np
from attrs.validators import ge, gt

import faceplug
from faceplug import Citation, Decision, Floats, References, State, option, rule_learner, use
from faceplug.maths import principal_axes, ridge, row_norms, unit_rows
from faceplug.parallel import products

FACEPLUG_API = 1


@attrs.frozen
class ProCrc(faceplug.Classifier):
    """Probabilistic CRC: the class whose share of a ridge code is nearest to what the whole code rebuilds."""

    name = "procrc"
    citations = (
        Citation(
            "Cai, S. and Zhang, L. and Zuo, W. and Feng, X.",
            2016,
            "A probabilistic collaborative representation based approach for pattern classification",
            "IEEE Conference on Computer Vision and Pattern Recognition",
        ),
    )

    penalty: float = option(1e-3, "The weight of the code's squared L2 norm: lambda.", gt(1e-12))
    agreement: float = option(1e-3, "How much each class's share is drawn towards the whole: gamma.", ge(0))
    learner: faceplug.Learner = rule_learner(use("samples", install="./plugins/learners/samples"))

    def fit(self, references: References, seed: int) -> State:
        """A share is kept as coordinates z on its class's principal axes, which needs no square of the atoms' number.

        The objective is then |y|^2 - 2 y.r + whole |r|^2 + sum of (z / scale)^2 for the rebuilt r: a ridge regression.
        """
        dictionary = self.learner.learn(unit_rows(references.vectors), references.labels, seed=seed)
        spans = [principal_axes(dictionary.atoms[dictionary.labels == label]) for label in range(references.n_classes)]
        values, axes = (np.concatenate(side) for side in zip(*spans, strict=True))
        count = max(len(spans), 2)
        whole = 1 + self.agreement * (count - 2) / count
        scales = (self.penalty / values**2 + self.agreement / count)[:, None] ** -0.5
        coder = scales * ridge((scales * axes).T, None, 1 / whole) / whole
        return {"axes": axes, "coder": coder.astype(np.float32), "ends": np.cumsum([len(own) for own, _ in spans])}

    def decide(self, state: State, vectors: Floats) -> Decision:
        shares = products(unit_rows(vectors), state["coder"])
        rebuilt = products(shares, state["axes"].T)
        gains = np.split(shares * (2 * products(rebuilt, state["axes"]) - shares), state["ends"][:-1], axis=1)
        squares = row_norms(rebuilt)[:, None] ** 2 - np.column_stack([gain.sum(axis=1) for gain in gains])
        return Decision(-np.sqrt(squares.clip(0)).astype(np.float32))


@faceplug.hookimpl
def faceplug_classifiers() -> list[type[faceplug.Classifier]]:
    return [ProCrc]


@faceplug.hookimpl
def faceplug_methods() -> list[faceplug.Method]:
    return [
        faceplug.Method(
            name="procrc",
            description="Probabilistic collaborative representation of eigenfaces.",
            feature=use("eigenfaces", install="./plugins/features/projections"),
            classifier=use("procrc"),
            citations=ProCrc.citations,
        )
    ]
