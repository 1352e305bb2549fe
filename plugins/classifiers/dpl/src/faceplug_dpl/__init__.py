"""Projective dictionary pair learning. For each class, with X its references and Z all others, it minimises

|X - A D|^2 + coupling |X P' - A|^2 + discrimination |Z P'|^2 + ridge |P|^2

over unit atoms D, projections P and codes A.
"""

import attrs
import numpy as np
from attrs.validators import ge, gt

import faceplug
from faceplug import Citation, Decision, Floats, References, State, option, use
from faceplug.maths import principal_axes, refit_atoms, ridge, row_norms, unit_rows
from faceplug.parallel import map_rows

FACEPLUG_API = 1

_ATOM_PASSES = 3


@attrs.frozen
class Dpl(faceplug.Classifier):
    """Dictionary pairs: the class that best rebuilds the probe from a linear code, which is small for other classes."""

    name = "dpl"
    citations = (
        Citation(
            "Gu, S. and Zhang, L. and Zuo, W. and Feng, X.",
            2014,
            "Projective dictionary pair learning for pattern classification",
            "Advances in Neural Information Processing Systems",
        ),
    )

    class_atoms: int = option(30, "The most atoms for a class; it gets no more than its references span.", ge(1))
    coupling: float = option(0.05, "How closely the projections must give the codes: tau.", gt(0))
    discrimination: float = option(3e-3, "The weight of other classes' projections: lambda.", gt(0))
    ridge: float = option(1e-4, "The weight of the projections' squared norm: gamma.", gt(0))
    iterations: int = option(20, "Rounds of updating the codes, the projections and the atoms.", ge(1))

    def fit(self, references: References, seed: int) -> State:
        vectors, rng = unit_rows(references.vectors), np.random.default_rng(seed)
        # The objective sees a class only through X'X, so its scaled axes can stand for any number of references.
        spans = [principal_axes(vectors[references.labels == label]) for label in range(references.n_classes)]
        classes = [values[:, None] * axes for values, axes in spans]
        # Rows of X (discrimination * all'all + ridge I)^-1: one solve serves every class.
        shared = ridge(np.vstack(classes), None, self.ridge / self.discrimination).T / self.discrimination
        solved = np.split(shared, np.cumsum([len(own) for own in classes])[:-1])
        pairs = [
            self._pair(own, part, rng)
            for own, part in faceplug.track(zip(classes, solved, strict=True), self.name, len(classes))
        ]
        atoms, projections = (np.vstack(side).astype(np.float32) for side in zip(*pairs, strict=True))
        return {"atoms": atoms, "projections": projections, "ends": np.cumsum([len(own) for own, _ in pairs])}

    def decide(self, state: State, vectors: Floats) -> Decision:
        atoms, projections = (np.split(state[side], state["ends"][:-1]) for side in ("atoms", "projections"))

        def residuals(probes: Floats) -> Floats:
            pairs = zip(atoms, projections, strict=True)
            return np.column_stack([row_norms(probes - probes @ coder.T @ own) for own, coder in pairs])

        return Decision(-map_rows(residuals, unit_rows(vectors), 128).astype(np.float32))

    def _pair(self, own: Floats, solved: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """One class's atoms and projections. Each step minimises the objective over the codes, or one of the two."""
        # Woodbury's identity changes the class's own weight in the shared inverse from discrimination to coupling.
        correction = np.eye(len(own)) + (self.coupling - self.discrimination) * solved @ own.T
        to_projections = self.coupling * np.linalg.solve(correction, solved)
        size = min(self.class_atoms, len(own))
        atoms, projections = (unit_rows(rng.standard_normal((size, own.shape[1]))) for _ in range(2))
        for _ in range(self.iterations):
            curvature = atoms @ atoms.T + self.coupling * np.eye(size)
            codes = np.linalg.solve(curvature, (atoms + self.coupling * projections) @ own.T).T
            projections, usage, pull = codes.T @ to_projections, codes.T @ codes, codes.T @ own
            for _ in range(_ATOM_PASSES):
                refit_atoms(atoms, usage, pull)
        return atoms, projections


@faceplug.hookimpl
def faceplug_classifiers() -> list[type[faceplug.Classifier]]:
    return [Dpl]


@faceplug.hookimpl
def faceplug_methods() -> list[faceplug.Method]:
    return [
        faceplug.Method(
            name="dpl",
            description="Projective dictionary pair learning on random faces.",
            feature=use("random-faces", install="./plugins/features/projections"),
            classifier=use("dpl"),
            citations=Dpl.citations,
        )
    ]
