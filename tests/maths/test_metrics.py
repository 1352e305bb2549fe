import itertools

import numpy as np
import pytest
from scipy import optimize, stats
from sklearn import metrics as sk

import faceplug
from faceplug.maths import metrics


@pytest.fixture(params=[8, 1], ids=["distinct", "tied"])
def scored(rng, request):
    truth = rng.integers(0, 6, 300)
    return (rng.normal(size=(300, 6)) + 1.5 * np.eye(6)[truth]).round(request.param), truth


def test_cmc_is_top_k_accuracy(scored):
    scores, truth = scored
    # scikit-learn gives a tie to the later column, so it gets them in reverse.
    expected = [sk.top_k_accuracy_score(5 - truth, scores[:, ::-1], k=k) for k in range(1, 6)]
    assert metrics.cmc([scored]) == pytest.approx([*expected, 1])
    assert expected[0] == sk.accuracy_score(truth, scores.argmax(axis=1))


def test_confusion(scored):
    predicted = scored[0].argmax(axis=1)
    assert np.array_equal(metrics.confusion(scored[1], predicted, 6), sk.confusion_matrix(scored[1], predicted))


def test_roc_eer_and_true_accepts(scored):
    scores, truth = scored
    curve = metrics.roc([(scores[:100], truth[:100]), (scores[100:], truth[100:])])
    false, true, _ = sk.roc_curve(np.eye(6)[truth].ravel(), scores.ravel(), drop_intermediate=False)
    assert sk.auc(curve.false, curve.true) == pytest.approx(sk.auc(false, true))
    assert curve.equal_error == pytest.approx(optimize.brentq(lambda x: 1 - x - np.interp(x, false, true), 0, 1))
    for rate in (0, 0.01, 0.1):
        assert curve.true_at(rate) == pytest.approx(true[false <= rate].max())


def test_open_set_by_trying_every_threshold(scored):
    scores, truth = scored[0][:, :4], np.where(scored[1] < 4, scored[1], -1)
    best, right = scores.max(axis=1), scores.argmax(axis=1) == truth
    allowed = [level for level in best if np.mean(best[truth < 0] >= level) <= 0.1]
    expected = max(np.mean((right & (best >= level))[truth >= 0]) for level in allowed)
    assert metrics.open_set([(scores, truth)]).true_at(0.1) == pytest.approx(expected)
    assert metrics.open_set([scored]) is None


def test_the_permutation_test_counts_every_assignment_of_signs(rng):
    for _ in range(20):
        leads = rng.integers(-4, 7, 10).astype(float)
        totals = np.array(list(itertools.product((-1, 1), repeat=10))) @ leads
        assert metrics.permutation_test(leads) == pytest.approx(np.mean(abs(totals) >= abs(leads.sum())))
    assert metrics.permutation_test(np.r_[[1] * 120, [-1] * 40, [0] * 9]) == pytest.approx(
        stats.binomtest(120, 160).pvalue
    )
    assert metrics.permutation_test(np.zeros(5)) == 1
    assert metrics.holm([0.04, 0.01, 0.03, 0.6], family=4) == pytest.approx([0.09, 0.04, 0.09, 0.6])


def test_a_probe_without_a_face_is_never_ranked_or_accepted():
    scored = [(np.array([[3.0, 1], [0, 2], [-np.inf, -np.inf], [-np.inf, -np.inf]]), np.array([0, 1, 0, 1]))]
    assert metrics.cmc(scored).tolist() == [0.5, 0.5]
    assert (metrics.roc(scored).true_at(1), metrics.roc(scored).equal_error) == (0.5, 0.5)


def test_the_open_protocol_never_enrols_a_quarter_of_the_people():
    result = faceplug.evaluate(faceplug.compose("crc"), dataset_options={"people": 8}, protocol="open:5", repeats=2)
    for trial in result.trials:
        assert (len(trial.enrolled), len(trial.split.train), (trial.truth < 0).sum()) == (6, 30, 24)
        assert np.array_equal(
            trial.enrolled[trial.truth[trial.truth >= 0]], result.data.labels[trial.split.test][trial.truth >= 0]
        )
    assert np.trace(result.confusion) / result.confusion.sum() == pytest.approx(result.accuracy)
    assert result.open_set.true_at(1) == pytest.approx(result.accuracy)
