"""Decision rules whose scores are linear: in a probe's code, or in its vector."""

import attrs
import numpy as np
from attrs.validators import gt

import faceplug
from faceplug import Codes, Decision, Dictionary, Floats, References, State, Trait, option, rule_learner, slot, use
from faceplug.maths import one_hot, principal_axes, ridge, unit_rows
from faceplug.parallel import products
from faceplug_linear.lean import lean_ridge

FACEPLUG_API = 1

_MANY = 2048  # references and dimensions: beyond this, float64 copies soon take gigabytes
_LEAST_PENALTY = 1e-3  # well above what rounding to float32 does to a Gram matrix


@attrs.frozen
class Linear(faceplug.CodingClassifier):
    """Codes the probe, and applies the linear classifier that was learned with the dictionary."""

    name = "linear"

    coder: faceplug.Coder = slot(
        "coder",
        use("ormp", install="./plugins/coders/omp", sparsity=30),
        "Codes each probe.",
        offers=[Trait.DENSE_CODES],
    )
    learner: faceplug.Learner = rule_learner(
        use("lc-ksvd2", install="./plugins/learners/lc-ksvd"), Trait.LINEAR_CLASSIFIER
    )

    def judge(self, signals: Floats, dictionary: Dictionary) -> tuple[Floats, Codes]:
        codes = self.coder.encode(signals, dictionary)
        return codes @ dictionary.classifier, codes


@attrs.frozen
class Hyperplanes(faceplug.Classifier):
    """One hyperplane for each class, on unit vectors. `fit` gives their `weights` and `offsets`."""

    def decide(self, state: State, vectors: Floats) -> Decision:
        return Decision(products(unit_rows(vectors), state["weights"]) + state["offsets"])


@attrs.frozen
class Ridge(Hyperplanes):
    """Ridge regression from the centred vectors onto one-hot labels."""

    name = "ridge"

    penalty: float = option(0.1, "The weight of the hyperplanes' squared norms.", gt(1e-12))

    def fit(self, references: References, seed: int) -> State:
        targets = one_hot(references.labels)
        if min(references.vectors.shape) > _MANY and self.penalty >= _LEAST_PENALTY:
            weights, mean = lean_ridge(references.vectors, targets, self.penalty)
        else:
            vectors = unit_rows(references.vectors)
            mean = vectors.mean(axis=0)
            vectors -= mean
            weights = ridge(vectors, targets, self.penalty).T
        return {"weights": weights, "offsets": targets.mean(axis=0) - weights @ mean}


@attrs.frozen
class Svm(Hyperplanes):
    """A linear support vector machine, each class against the rest."""

    name = "svm"

    cost: float = option(100.0, "The weight of the margin's violations: C.", gt(0))

    def fit(self, references: References, seed: int) -> State:
        from sklearn.svm import LinearSVC

        vectors = unit_rows(references.vectors)
        mean = vectors.mean(axis=0)
        vectors -= mean
        axes = principal_axes(vectors)[1]  # the solution lies in the references' span, which may be far smaller
        reduced = products(vectors, axes) if len(axes) else np.zeros((len(vectors), 1))
        machine = LinearSVC(C=self.cost, dual=False, tol=1e-4).fit(reduced, references.labels)
        weights, offsets = machine.coef_[:, : len(axes)] @ axes, machine.intercept_
        if references.n_classes == 2:
            weights, offsets = np.vstack([-weights, weights]), np.hstack([-offsets, offsets])
        return {"weights": weights.astype(np.float32), "offsets": (offsets - weights @ mean).astype(np.float32)}


@faceplug.hookimpl
def faceplug_classifiers() -> list[type[faceplug.Classifier]]:
    return [Linear, Ridge, Svm]
