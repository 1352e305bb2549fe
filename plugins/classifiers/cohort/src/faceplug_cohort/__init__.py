"""The nearest reference, by an L1 distance that is relative to how far both faces are from others."""

import attrs
import numpy as np
from attrs.validators import ge

import faceplug
from faceplug import Citation, Decision, Floats, Pairs, References, State, option
from faceplug.maths import class_minimum

FACEPLUG_API = 1

_FARTHEST = 2  # by the triangle inequality, no normalised distance is greater


@attrs.frozen
class Cohort(faceplug.Classifier):
    """The nearest reference by L1 distance, divided by both faces' mean distance to a cohort."""

    name = "cohort"
    citations = (
        Citation(
            "Sanderson, C. and Lovell, B. C.",
            2009,
            "Multi-region probabilistic histograms for robust and scalable identity inference",
            "Advances in Biometrics",
        ),
    )

    cohort_size: int = option(32, "How many training images, drawn at random, form the cohort.", ge(1))

    def fit(self, references: References, seed: int) -> State:
        from faceplug.kernels.distances import l1_distances

        background = references.background
        cohort = background[np.random.default_rng(seed).permutation(len(background))[: self.cohort_size]]
        return {
            "references": references.vectors,
            "labels": references.labels,
            "blank": ~references.vectors.any(axis=1),
            "cohort": cohort,
            "to_cohort": l1_distances(references.vectors, cohort),
        }

    def decide(self, state: State, vectors: Floats) -> Decision:
        from faceplug.kernels.distances import l1_distances

        # The paper's mean over regions divides both sides of the ratio alike, so plain L1 serves.
        distances = l1_distances(vectors, state["references"])
        distances /= _mean_cohort_distance(l1_distances(vectors, state["cohort"]), state["to_cohort"])
        distances[:, state["blank"]] = _FARTHEST  # or a blank reference would be everyone's nearest
        return Decision(-class_minimum(distances, state["labels"]))

    def fit_pairs(self, pairs: Pairs, seed: int) -> State:
        return {
            "cohort": pairs.vectors[np.random.default_rng(seed).permutation(len(pairs.vectors))[: self.cohort_size]]
        }

    def score_pairs(self, state: State, first: Floats, second: Floats) -> Floats:
        from faceplug.kernels.distances import l1_distances

        usual = _mean_cohort_distance(l1_distances(first, state["cohort"]), l1_distances(second, state["cohort"]))
        return -abs(first - second).sum(axis=1) / usual.diagonal()


def _mean_cohort_distance(probes: Floats, references: Floats) -> Floats:
    """For each pair A, B: half of (A's mean distance + B's) to the members that are neither A nor B.

    A member is A if its distance to A is zero. Where no member is left, the result is 1.
    """
    not_a, not_b = (probes > 0).astype(np.float32), (references > 0).astype(np.float32)
    sums, counts = np.hstack([probes, not_a]) @ np.hstack([not_b, references]).T, 2 * not_a @ not_b.T
    return np.divide(sums, counts, out=np.ones_like(sums), where=counts > 0)


@faceplug.hookimpl
def faceplug_classifiers() -> list[type[faceplug.Classifier]]:
    return [Cohort]
