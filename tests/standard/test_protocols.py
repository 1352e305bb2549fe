import numpy as np
import pytest

import faceplug
from faceplug import FaceplugError, FaceSet, Sample, Size
from faceplug.data.frames import Framing
from faceplug.experiments.folds import find_protocol
from faceplug.experiments.loading import load


def framed(label="person", frames=1, shuffle=False):
    """Four people with 6, 7, 8 and 9 shots, each of `frames` images."""
    samples = [
        Sample(
            f"p{person}/{shot}-{frame}",
            np.zeros((2, 2)),
            {"person": f"p{person}", "expression": f"e{shot % 3}"}
            | ({"sequence": f"{person}-{shot}"} if frames > 1 else {}),
        )
        for person in range(4)
        for shot in range(6 + person)
        for frame in range(frames)
    ]
    return load(FaceSet(samples[::-1] if shuffle else samples), [Framing(Size(2, 2), False)], label)[0]


def splits(text, data, seed=0):
    return find_protocol(text, data.faces).checked_splits(data, seed)


def values(data, attribute, positions):
    return {data.samples[at].attributes[attribute] for at in positions}


@pytest.mark.parametrize(
    ("text", "trained"),
    [
        ("first:5", [5] * 4),
        ("random:2", [2] * 4),
        ("random:0.5", [3, 4, 4, 5]),
        ("random:0.01", [1] * 4),
        ("random:.99", [5, 6, 7, 8]),
    ],
)
def test_counts_are_per_class(text, trained):
    data = framed()
    (split,) = splits(text, data)
    assert np.bincount(data.labels[split.train]).tolist() == trained
    assert sorted([*split.train, *split.test]) == list(range(30))


@pytest.mark.parametrize(("text", "count"), [("kfold:3", 3), ("leave-one-out", 30), ("leave-person-out", 4)])
def test_folds_test_each_image_once(text, count):
    folds = splits(text, framed("expression"))
    assert len(folds) == count
    assert sorted(at for fold in folds for at in fold.test) == list(range(30))
    assert all(sorted([*fold.train, *fold.test]) == list(range(30)) for fold in folds)


def test_kfold_is_stratified():
    data = framed()
    counts = np.array([np.bincount(data.labels[fold.test]) for fold in splits("kfold:4", data)])
    assert np.ptp(counts, axis=0).max() == np.ptp(counts.sum(axis=1)) == 1


def test_a_person_left_out_never_trains():
    data = framed("expression")
    for fold in splits("leave-person-out", data):
        assert not values(data, "person", fold.train) & values(data, "person", fold.test)


@pytest.mark.parametrize("text", ["first:2", "random:2", "random:0.5", "kfold:3", "leave-one-out"])
def test_a_sequence_never_straddles_a_split(text):
    data = framed(frames=3)
    for split in splits(text, data):
        assert not values(data, "sequence", split.train) & values(data, "sequence", split.test)


def test_only_the_seed_changes_a_split():
    def trained(data, seed):
        return [data.samples[at].name for at in splits("random:3", data, seed)[0].train]

    assert trained(framed(), 1) == trained(framed(shuffle=True), 1) != trained(framed(), 2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("frist:5", "Did you mean 'first'"),
        ("given", "no split called given"),
        ("first:0", "first:COUNT"),
        ("random:1.5", "share such as 0.5"),
        ("kfold:1", "must be >= 2"),
        ("kfold:8", "at least 8 images of each person, but p0 has 6, p1 has 7"),
        ("leave-one-out:2", "without a number"),
        ("leave-person-out", "other than the person"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(FaceplugError, match=message):
        splits(text, framed())


def test_fitting_sees_no_test_image(monkeypatch):
    pipeline, seen = faceplug.compose(feature="pixels", classifier="nearest"), []
    monkeypatch.setattr(type(pipeline.feature), "fit", lambda _, images, *rest: seen.append(images.copy()) or {})
    result = faceplug.evaluate(pipeline, dataset_options={"people": 3}, protocol="kfold:2")
    for images, trial in zip(seen, result.trials, strict=True):
        assert np.array_equal(
            images, np.array(load(result.data.faces, [pipeline.framing])[1][pipeline.framing])[trial.split.train]
        )


def test_the_reference_protocol_keeps_one_image_apart_for_matching(monkeypatch):
    pipeline, seen = faceplug.compose(feature="pixels", classifier="nearest"), []
    fit = type(pipeline.classifier).fit
    monkeypatch.setattr(type(pipeline.feature), "fit", lambda _, images, *rest: seen.append(images) or {})
    monkeypatch.setattr(type(pipeline.classifier), "fit", lambda *args: seen.append(args[1]) or fit(*args))
    result = faceplug.evaluate(pipeline, dataset_options={"people": 3}, protocol="reference:4")
    images, references = seen
    assert references.labels.tolist() == [0, 1, 2]
    assert np.array_equal(references.background, images.reshape(12, -1))
    assert len(np.unique(np.vstack([references.vectors, references.background]), axis=0)) == 15
    assert len(result.trials[0].split.test) == 3 * 7


def test_one_image_of_each_person_and_expression_tests():
    data = framed("expression")
    (split,) = splits("one-per-cell", data)
    cells = [tuple(data.samples[at].attributes.values()) for at in split.test]
    assert len(cells) == len(set(cells)) == 4 * 3
