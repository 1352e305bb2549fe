import numpy as np

from faceplug import References, create


def normalised(a, b, cohort):
    def raw(a, b):
        return abs(a - b).reshape(9, -1).sum(axis=1).mean()

    others = [member for member in cohort if (member != a).any() and (member != b).any()]
    return raw(a, b) / (0.5 * (np.mean([raw(a, c) for c in others]) + np.mean([raw(b, c) for c in others])))


def test_scores_are_the_papers_distance_and_the_cohort_never_counts_the_pair(rng):
    vectors, labels = rng.random((21, 90), np.float32), np.arange(21) % 3
    probes = np.vstack([rng.random((4, 90), np.float32), vectors[:9]])
    rule = create("classifier", "cohort", cohort_size=10)
    state = rule.fit(References(vectors, labels), seed=0)
    assert len(np.unique(state["cohort"], axis=0)) == 10
    expected = [
        [-min(normalised(a, b, state["cohort"]) for b in vectors[labels == c]) for c in range(3)] for a in probes
    ]
    assert np.allclose(rule.decide(state, probes).scores, expected, atol=1e-5)
