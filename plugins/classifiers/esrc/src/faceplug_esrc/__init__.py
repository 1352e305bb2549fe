"""Extended SRC: a probe is one person's references plus variations that all people share."""

import attrs
import numpy as np

import faceplug
from faceplug import Citation, Dictionary, Floats, References, State, rule_coder, rule_learner, use
from faceplug.maths import class_means, class_residuals, concentration, row_norms, unit_rows

FACEPLUG_API = 1

_ROUNDING = 1e-5  # a unit vector this near its class's mean shows no variation


@attrs.frozen
class Esrc(faceplug.Classifier):
    """Extended SRC: the least class residual, once variations of light or expression are taken off the probe."""

    name = "esrc"
    citations = (
        Citation(
            "Deng, W. and Hu, J. and Guo, J.",
            2012,
            "Extended SRC: undersampled face recognition via intraclass variant dictionary",
            "IEEE Transactions on Pattern Analysis and Machine Intelligence",
        ),
    )

    coder: faceplug.Coder = rule_coder(
        use("lasso", install="./plugins/coders/lasso", penalty=5e-4, spare={"sparsity": 30})
    )
    learner: faceplug.Learner = rule_learner(use("samples", install="./plugins/learners/samples"))

    def fit(self, references: References, seed: int) -> State:
        people = self.learner.learn(unit_rows(references.vectors), references.labels, seed=seed)
        source = references.generic or references
        vectors = unit_rows(source.vectors)
        variations = vectors - class_means(vectors, source.labels)[source.labels]
        real = row_norms(variations) > _ROUNDING
        # For coders that choose whole classes, each person's variations form a class of their own.
        labels = np.concatenate([people.atom_classes, references.n_classes + source.labels[real]])
        return {"dictionary": Dictionary(np.vstack([people.atoms, variations[real]]), labels), "own": len(people)}

    def decide(self, state: State, vectors: Floats) -> faceplug.Decision:
        both, own, signals = state["dictionary"], state["own"], unit_rows(vectors)
        people = both.derived("people", lambda: Dictionary(both.atoms[:own], both.atom_classes[:own]))
        codes = self.coder.encode(signals, both)
        scores = -class_residuals(signals - codes[:, own:] @ both.atoms[own:], codes[:, :own], people)
        sparsity = np.diff(codes.indptr).astype(np.float32)
        return faceplug.Decision(scores, {"sparsity": sparsity, "sci": concentration(codes[:, :own], people.labels)})


@faceplug.hookimpl
def faceplug_classifiers() -> list[type[faceplug.Classifier]]:
    return [Esrc]


@faceplug.hookimpl
def faceplug_methods() -> list[faceplug.Method]:
    return [
        faceplug.Method(
            name="esrc",
            description="SRC with a dictionary of variations, for few images of each person.",
            feature=use("pixels", install="./plugins/features/pixels"),
            classifier=use("esrc"),
            citations=Esrc.citations,
        )
    ]
