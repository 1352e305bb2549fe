import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score

from faceplug import FaceplugError, Recognizer, create


@pytest.fixture
def faces(drawn):
    return [image for images in drawn[:3] for image in images], np.repeat(["c", "a", "b"], 12)


def test_the_headline_pipeline_recognises(faces):
    images, labels = faces
    model = Recognizer(feature="dct-bow", coder="omp", classifier="cohort").fit(images[::2], labels[::2])
    assert model.score(images[1::2], labels[1::2]) > 0.85
    assert model.predict([]).shape == (0,)


def test_scores_do_not_depend_on_jobs(faces):
    one, three = (Recognizer("dct-sparse", jobs=jobs).fit(*faces).decision_function(faces[0]) for jobs in (1, 3))
    assert np.array_equal(one, three)


def test_arrays_paths_and_pillow_images_agree(faces, tmp_path):
    images, labels = faces
    paths = [tmp_path / f"{at}.png" for at in range(len(images))]
    for image, path in zip(images, paths, strict=True):
        image.save(path)
    model = Recognizer(feature="pixels", classifier="nearest").fit(images[::2], labels[::2])
    for same in (np.array(images), np.array(images) / 255, paths, np.array(list(map(str, paths)))):
        assert np.array_equal(model.decision_function(same), model.decision_function(images))


def test_scikit_learn_clones_validates_and_searches(faces):
    model = Recognizer(feature=create("feature", "pixels"), classifier="nearest")
    assert clone(model).get_params() == model.get_params()
    assert cross_val_score(model, *faces, cv=3).mean() > 0.8
    search = GridSearchCV(model, {"feature__size": ["1x1", "24x21"], "classifier__metric": ["cosine"]}, cv=3).fit(
        *faces
    )
    assert search.best_params_["feature__size"] == "24x21"
    assert search.best_estimator_.model_.pipeline.classifier.metric == "cosine"
    assert model.settings is None


def test_two_classes_work_with_scikit_learns_scorers(faces):
    model = Recognizer(feature="pixels", classifier="nearest")
    assert cross_val_score(model, faces[0][:24], faces[1][:24], cv=2, scoring="roc_auc").min() > 0.9


def test_refusals(faces):
    images, labels = faces
    model = Recognizer(feature="pixels", classifier="nearest")
    with pytest.raises(NotFittedError):
        model.predict(images)
    for arguments, message in [
        ((images, labels[1:]), "36 images"),
        ((images[:5], labels[:5]), "at least 2 classes"),
        ((["gone.png", *images[1:]], labels), r"gone\.png: No such file"),
        ((images[0], labels), "list of images"),
    ]:
        with pytest.raises(FaceplugError, match=message):
            model.fit(*arguments)


@pytest.mark.parametrize("odd", [np.nan, 0.5, None, np.inf])
@pytest.mark.parametrize("usual", [(0, 1), ("a", "b")])
def test_missing_and_continuous_labels_are_refused(faces, odd, usual):
    with pytest.raises(FaceplugError, match="names or whole numbers, but label 2"):
        Recognizer("eigenfaces").fit(faces[0][:3], [*usual, odd])
