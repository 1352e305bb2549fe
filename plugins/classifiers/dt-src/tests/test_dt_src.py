import numpy as np
from sklearn.linear_model import Lasso

from faceplug import Recognizer, References, create


def test_it_is_the_explicit_non_negative_lasso_on_both_templates(classes):
    atoms, labels, probes = classes
    templates = np.vstack([np.eye(40), -np.eye(40)])
    peer = Lasso(0.01 / 40, positive=True, fit_intercept=False, tol=1e-11, max_iter=10**6)
    codes, errors = np.hsplit(peer.fit(np.vstack([atoms, templates]).T, probes.T.astype(float)).coef_, [60])
    residuals = [
        np.linalg.norm(probes - errors @ templates - (codes * (labels == c)) @ atoms, axis=1) for c in range(5)
    ]
    sci = (5 * (codes @ np.eye(5)[labels]).max(axis=1) / codes.sum(axis=1) - 1) / 4

    rule = create("classifier", "dt-src")
    decision = rule.decide(rule.fit(References(atoms, labels), 0), probes)
    assert errors.any()
    assert np.allclose(-decision.scores.T, residuals, atol=2e-3)
    assert np.allclose(decision.measures["sci"], sci, atol=2e-3)


def test_sci_tells_faces_from_noise(drawn, rng):
    model = Recognizer("dt-src").fit([image for images in drawn for image in images[:9]], np.repeat(range(8), 9))
    faces = model.decide([image for images in drawn for image in images[9:]]).measures["sci"]
    noise = model.decide(rng.random((24, 24, 21))).measures["sci"]
    assert np.median(faces) > np.median(noise) + 0.1
