import h5py
import numpy as np
import pytest
from scipy.io import savemat
from scipy.sparse import csc_array

import faceplug
from faceplug import FaceplugError, open_dataset

LABELS = np.arange(12) % 3
ROWS = (
    np.random.default_rng(0).normal(size=(3, 7))[LABELS] * 5 + np.random.default_rng(1).normal(size=(12, 7))
).astype(np.float32)
ONE_HOT = np.eye(3)[LABELS]


def save_as_matlab_7_3(path, arrays):
    """HDF5 after a 512-byte header, with each array's axes reversed."""
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, array in arrays.items():
            file[name] = np.atleast_2d(array).T
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")


@pytest.fixture(params=["a.mat", "a.npz", "v73.MAT"])
def save(request, tmp_path):
    def write(arrays):
        path = tmp_path / request.param
        {"a.mat": savemat, "a.npz": lambda _, arrays: np.savez(path, **arrays), "v73.MAT": save_as_matlab_7_3}[
            request.param
        ](path, arrays)
        return path

    return write


def split_of(path, **options):
    result = faceplug.evaluate(faceplug.compose(feature="vectors", classifier="nearest"), path, dataset_options=options)
    rows = np.array([ROWS.tolist().index(sample.vector.tolist()) for sample in result.data.samples])
    return [(sorted(rows[trial.split.train]), sorted(rows[trial.split.test])) for trial in result.trials]


@pytest.mark.parametrize(
    "arrays",
    [
        {"fea": ROWS, "gnd": LABELS[:, None] + 1.0},
        {"X": ROWS.T, "Y": LABELS + 1},
        {"featureMat": ROWS.T, "labelMat": ONE_HOT.T},
        {"FEATURES": ROWS, "labels": ONE_HOT},
        {"training_feats": ROWS[:9].T, "testing_feats": ROWS[9:].T, "H_train": ONE_HOT[:9].T, "H_test": ONE_HOT[9:].T},
        {"X_train": ROWS[:9], "X_test": ROWS[9:], "y_train": LABELS[:9] + 1, "y_test": LABELS[9:] + 1},
    ],
    ids=lambda arrays: "-".join(arrays),
)
def test_each_layout_gives_the_vectors_unchanged(save, arrays):
    samples = open_dataset(save(arrays))[1].samples
    assert np.array_equal([sample.vector for sample in samples], ROWS)
    assert [sample.attributes["person"] for sample in samples] == list(map(str, LABELS + 1))


def test_sparse_one_hot_labels(tmp_path):
    savemat(tmp_path / "a.mat", {"featureMat": ROWS.T, "labelMat": csc_array(ONE_HOT.T)})
    assert [int(sample.attributes["person"]) - 1 for sample in open_dataset(tmp_path / "a.mat")[1].samples] == [*LABELS]


@pytest.mark.parametrize("feature", ["vectors", "eigenfaces", "fisherfaces", "random-faces"])
def test_features_that_project_take_vectors(save, feature):
    pipeline = faceplug.compose(feature=feature, classifier="nearest")
    assert faceplug.evaluate(pipeline, save({"fea": ROWS, "gnd": LABELS}), protocol="first:3").accuracy == 1


def test_a_feature_that_needs_pictures_refuses_by_name(save):
    with pytest.raises(FaceplugError, match=r"lbp needs pictures.*vectors"):
        faceplug.evaluate("lbph", save({"fea": ROWS, "gnd": LABELS}))


@pytest.mark.parametrize(
    "indices",
    [
        {"trainIdx": np.arange(1, 7), "testIdx": np.arange(7, 13)},
        {"train_idx": np.arange(6), "test_idx": np.arange(6, 12)},
        {"train_mask": (np.arange(12) < 6).astype(np.uint8)},
    ],
)
def test_index_arrays_are_the_default_split(save, indices):
    assert split_of(save({"fea": ROWS, "gnd": LABELS, **indices})) == [([*range(6)], [*range(6, 12)])]


def test_numbered_split_files_come_in_their_order(save, tmp_path):
    (tmp_path / "2Train").mkdir()
    starts = {1: 0, 2: 3, 10: 6}
    for number, start in starts.items():
        train = np.arange(start, start + 6)
        indices = {"trainIdx": train + 1.0, "testIdx": np.setdiff1d(np.arange(12), train) + 1.0}
        savemat(tmp_path / "2Train" / f"{number}.mat", indices)
    splits = split_of(save({"fea": ROWS, "gnd": LABELS}), splits=tmp_path / "2Train")
    assert [train for train, _ in splits] == [[*range(start, start + 6)] for start in starts.values()]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"trainIdx": np.arange(1, 8), "testIdx": np.arange(7, 13)}, "both for training and for the test"),
        ({"trainIdx": np.arange(1, 40)}, "run from 1 to 39, for 12 samples"),
        ({"trainIdx": np.array([1.5, 2])}, "whole numbers"),
        ({"fea": np.where(ROWS > 5, np.nan, ROWS)}, "without NaN"),
        ({"gnd": np.ones((12, 3))}, "one-hot"),
    ],
)
def test_faults_are_named(save, change, cause):
    with pytest.raises(FaceplugError, match=cause):
        open_dataset(save({"fea": ROWS, "gnd": LABELS, **change}))
