import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import additive_chi2_kernel

from faceplug import References, create

PEERS = {
    "l2": cdist,
    "l1": lambda a, b: cdist(a, b, "cityblock"),
    "cosine": lambda a, b: cdist(a, b, "cosine"),
    "chi-square": lambda a, b: -additive_chi2_kernel(a, b),
    "block-l2": lambda a, b: cdist(a[:, :2], b[:, :2]) + cdist(a[:, 2:], b[:, 2:]),
}


@pytest.mark.parametrize("metric", PEERS)
@pytest.mark.parametrize(("count", "dimension"), [(1, 5), (7, 128), (131, 2201)])
def test_scores_are_each_classes_least_distance(rng, metric, count, dimension):
    vectors, probes = (rng.normal(0.5, 1, (rows, dimension)).clip(0).astype(np.float32) for rows in (67, count))
    vectors[:, 0] += 0.1
    labels = rng.permutation(67) % 4
    rule = create("classifier", "nearest", metric=metric)
    scores = rule.decide(rule.fit(References(vectors, labels, (2, dimension - 2)), 0), probes).scores
    distances = PEERS[metric](probes.astype(float), vectors.astype(float))
    assert np.allclose(-scores.T, [distances[:, labels == c].min(axis=1) for c in range(4)], rtol=1e-4, atol=1e-6)
