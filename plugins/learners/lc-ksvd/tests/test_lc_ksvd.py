import attrs
import numpy as np
import pytest

from faceplug import Dictionary, FaceplugError, Lesson, create

CODER = {"sparsity": 3}


@pytest.mark.parametrize("name", ["lc-ksvd1", "lc-ksvd2"])
def test_the_reduced_stack_gives_the_papers_full_stack(classes, name):
    signals, labels = 10 * classes[0], classes[1]
    learner = create("learner", name, n_atoms=17, coder=CODER, learner={"iterations": 2})
    start = learner.start(Lesson(signals, labels, None, np.random.default_rng(0)))
    learned = learner.train(Lesson(signals, labels, None, np.random.default_rng(0)))

    ratio, total = (4, 0.1 * 100)
    alpha, beta = (
        (total / 3.4, 0) if name == "lc-ksvd1" else (ratio * total / (ratio * 3.4 + 1), total / (ratio * 3.4 + 1))
    )
    targets = np.hstack([np.sqrt(alpha) * (labels[:, None] == start.labels), np.sqrt(beta) * np.eye(5)[labels]])
    codes = learner.coder.encode(signals, start).toarray().astype(float)
    maps = np.linalg.solve(codes.T @ codes + 1e-3 * 100 * np.eye(17), codes.T @ targets)
    stack = learner.learner.learn(np.hstack([signals, targets]), start=Dictionary(np.hstack([start.atoms, maps]))).atoms
    norms = np.linalg.norm(stack[:, :40], axis=1, keepdims=True)
    assert np.allclose(learned.atoms, stack[:, :40] / norms, atol=1e-3)
    assert not beta or np.allclose(learned.classifier, stack[:, -5:] / norms / np.sqrt(beta), atol=1e-3)


@pytest.mark.parametrize("name", ["lc-ksvd1", "lc-ksvd2", "d-ksvd"])
def test_the_classifier_maps_codes_to_labels_at_any_scale(classes, name):
    learner = create("learner", name, coder=CODER)
    for scale in (1, 255):
        dictionary = learner.learn(scale * classes[0], classes[1])
        predicted = learner.coder.encode(scale * classes[0], dictionary) @ dictionary.classifier
        assert len(dictionary) == 25
        assert abs(predicted - np.eye(5)[classes[1]]).mean() < 0.06


def test_the_label_term_draws_atoms_to_one_class(rng):
    signals, labels = rng.normal(size=(200, 10)), np.arange(200) % 4  # labels that the signals do not explain

    def purity(weight):
        learner = create("learner", "lc-ksvd2", coder={"sparsity": 1}, label_weight=weight)
        weights = abs(learner.learn(signals, labels).classifier)
        return np.mean(weights.max(axis=1) / weights.sum(axis=1))

    assert purity(5) > 0.99 > 0.8 > purity(1e-6)


def test_metafaces_span_their_own_class(rng):
    bases, labels = rng.normal(size=(3, 2, 20)), np.arange(90) % 3
    signals = np.einsum("ij,ijk->ik", rng.normal(size=(90, 2)), bases[labels]) + 0.1 * rng.normal(size=(90, 20))
    learner = create("learner", "metaface", n_atoms=6)
    dictionary = learner.learn(signals, labels)
    for label, basis in enumerate(bases):
        assert np.allclose(
            basis @ np.linalg.pinv(own := dictionary.atoms[dictionary.labels == label]) @ own, basis, atol=0.08
        )
    with pytest.raises(FaceplugError, match="too few for 3 classes"):
        attrs.evolve(learner, n_atoms=2).learn(signals, labels)
    with pytest.raises(FaceplugError, match="needs the signals' labels"):
        learner.learn(signals)
