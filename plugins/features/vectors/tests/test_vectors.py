import numpy as np

import faceplug


def test_signed_vectors_reach_the_rule_unchanged(rng):
    vectors = 1000 * rng.normal(size=(6, 49)).astype(np.float32)
    model = faceplug.Recognizer(feature="vectors", classifier="nearest").fit(vectors, [0, 1] * 3).model_
    assert np.array_equal(model.rule_state["references"], vectors)
