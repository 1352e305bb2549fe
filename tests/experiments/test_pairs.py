"""Verification on pairs: the lists as people save them, the threshold, and that nothing is learned from test pairs."""

import attrs
import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import faceplug
from faceplug.experiments.pairs import best_threshold

# Four folds, each with two people of its own: (person, shot, person, shot).
FOLDS = [
    [(one, shot, one, shot + 6) for one in (a, a + 1) for shot in (1, 2, 3)]
    + [(a, shot, a + 1, shot + 3) for shot in range(1, 7)]
    for a in (0, 2, 4, 6)
]
PAIRS = [(fold, *pair) for fold, pairs in enumerate(FOLDS) for pair in pairs]
seen = []


@attrs.frozen
class Watched(faceplug.Feature):
    """Small pictures. It notes what it is shown."""

    name = "watched"
    size: faceplug.Size | None = faceplug.size_option(faceplug.Size(12, 10))

    def transform(self, state, images):
        seen.extend(("transform", image.tobytes()) for image in images)
        return images.reshape(len(images), -1) - images.mean(axis=(1, 2))[:, None]


@attrs.frozen
class Learning(Watched):
    """The same, but it asks to be fitted."""

    name = "learning"

    def fit(self, images, labels, seed):
        seen.append(("fit", {image.tobytes() for image in images}))
        return {}


def name(person, shot):
    return f"Zoë_{person}/Zoë_{person}_{shot:04}.png"


@pytest.fixture
def measure(drawn, workshop):
    for person, images in enumerate(drawn):
        for shot, image in enumerate(images, start=1):
            (path := workshop / "faces" / name(person, shot)).parent.mkdir(parents=True, exist_ok=True)
            image.save(path)
    seen.clear()

    def run(text=None, encoding="utf-8", **parts):
        (workshop / "pairs.txt").write_bytes((text or in_lfw_format()).encode(encoding))
        pipeline = faceplug.compose(**{"feature": Watched(), "classifier": "nearest", **parts})
        return faceplug.evaluate(pipeline, "faces", protocol="pairs:pairs.txt", jobs=1)

    return run


def in_lfw_format(separator="\t", end="\n"):
    rows = [(f"Zoë_{a}", m, n) if a == b else (f"Zoë_{a}", m, f"Zoë_{b}", n) for _, a, m, b, n in PAIRS]
    return end.join(separator.join(map(str, row)) for row in [(4, 6), *rows]) + end


def as_csv(header, separator=",", truths="01", slash="/"):
    rows = [(name(a, m), name(b, n), truths[a == b], str(fold)) for fold, a, m, b, n in PAIRS]
    return "\r\n".join(map(separator.join, [header.split(), *rows])).replace("/", slash)


def scores(result):
    return np.concatenate([trial.decision.scores for trial in result.trials])


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (in_lfw_format(" ", "\r\n") + "\r\n", "utf-8-sig"),
        (in_lfw_format(","), "utf-16"),
        (as_csv("first second same fold"), "utf-8"),
        (as_csv("Image1 Image2 Match FOLD", ";", ("FALSE", "TRUE"), "\\"), "cp1252"),
        (as_csv("path_1 path_2 label fold", "\t", ("-1", "1")), "utf-16"),
    ],
    ids=["spaces", "commas", "csv", "spreadsheet", "tabs"],
)
def test_a_list_gives_one_result_however_it_is_saved(measure, text, encoding):
    assert np.array_equal(scores(measure(text, encoding)), scores(measure()))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (in_lfw_format().replace("Zoë_3", "Nobody", 1), r"line \d+: Nobody_0001 is not among"),
        (in_lfw_format().rsplit("Zoë_6", 1)[0], "announces 48 pairs, but has 47"),
        (as_csv("first second same fold", truths=("maybe", "1")), "line 8.*1 or 0"),
        ("\n", "lists no pairs"),
    ],
    ids=["unknown", "short", "truth", "empty"],
)
def test_a_faulty_list_names_the_cause(measure, text, cause):
    with pytest.raises(faceplug.FaceplugError, match=cause):
        measure(text)


def test_the_figures_are_those_of_a_plain_reference(measure):
    result = measure()
    table, same = scores(result), np.array([a == b for _, a, _, b, _ in PAIRS])
    folds, cosines = np.array(PAIRS)[:, 0], table[:, 1]
    for fold in range(4):
        others, threshold = folds != fold, table[folds == fold, 0][0]
        best = max(np.mean((cosines[others] >= level) == same[others]) for level in cosines[others])
        assert np.mean((cosines[others] > threshold) == same[others]) == best
    accuracies = ((cosines > table[:, 0]) == same).reshape(4, -1).mean(axis=1)
    printed = result.as_dict()
    assert printed["accuracy"] == pytest.approx(accuracies.mean())
    assert printed["standard_error"] == pytest.approx(accuracies.std(ddof=1) / 2)
    assert printed["auc"] == pytest.approx(roc_auc_score(same, cosines))
    assert printed["lfw_protocol"] == "image-restricted, no outside data"
    assert any("cosine" in note for note in printed["notes"])


def test_the_threshold_is_the_best_of_all(rng):
    for _ in range(50):
        levels, same = rng.integers(0, 8, 30).astype(np.float32), rng.random(30) < 0.5
        best = max(np.sum((levels > level) == same) for level in np.arange(-1, 9))
        assert np.sum((levels > best_threshold(levels, same)) == same) == best


def test_a_feature_that_learns_nothing_sees_each_photo_once(measure):
    measure()
    assert (
        len(seen)
        == len(set(seen))
        == len({image for _, *pair in PAIRS for image in (tuple(pair[:2]), tuple(pair[2:]))})
    )


def test_a_feature_never_learns_from_the_tested_fold(measure):
    result = measure(feature=Learning())
    fitted = [images for step, images in seen if step == "fit"]
    every = [image for step, image in seen if step == "transform"][-len(result.data.labels) :]
    assert len(fitted) == 4
    for trial, images in zip(result.trials, fitted, strict=True):
        assert images
        assert not images & {every[at] for at in trial.split.test}


def test_cohort_scores_pairs_itself(measure):
    result = measure(classifier="cohort")
    assert not any("cosine" in note for note in result.as_dict()["notes"])
    assert not np.allclose(scores(result)[:, 1], scores(measure())[:, 1])
    assert result.as_dict()["auc"] > 0.7
