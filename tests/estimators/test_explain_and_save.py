import numpy as np
import pytest
import safetensors.numpy
from PIL import Image

import faceplug
from faceplug import Dictionary, FaceplugError, Recognizer


@pytest.fixture
def faces(drawn):
    return [image for own in drawn for image in own[:4]], np.repeat(list("abcdefgh"), 4), [own[5] for own in drawn]


def test_an_explanation_is_the_sum_of_its_atoms(classes):
    references, labels, probes = classes
    model = Recognizer(feature="vectors", classifier="src").fit(references, labels)
    for probe, predicted, why in zip(probes, model.predict(probes), model.explain(probes), strict=True):
        assert np.array_equal(why.atom_classes, labels)
        assert np.allclose(why.reconstruction, why.code @ references, atol=1e-5)
        assert np.allclose(why.reconstruction + why.error, probe, atol=1e-5)
        left = [np.linalg.norm(probe - (why.code * (labels == label)) @ references) for label in range(5)]
        assert np.allclose(why.residuals, left, atol=1e-3)
        assert np.argmin(left) == predicted


def test_the_command_draws_a_code_and_keeps_a_users_file(cli, workshop):
    words = "explain --method src --set dataset.people=4 --json --out code.png"
    printed = cli(words).json
    assert printed["predicted"] == min(printed["residuals"], key=printed["residuals"].get)
    assert np.std(Image.open("code.png").convert("L")) > 20
    assert cli(words).status == 0
    Image.new("L", (4, 4)).save("code.png")
    assert "did not write it" in cli(words).refusal
    assert "src" in cli("explain --method lbph --set dataset.people=4 --out other.png").refusal


@pytest.mark.parametrize("method", ["src", "fisherfaces", "lc-ksvd2", "dct-sparse"])
def test_a_saved_recognizer_decides_the_same(faces, tmp_path, method):
    images, people, probes = faces
    model = Recognizer(method).fit(images, people)
    model.save(tmp_path / "model")
    loaded = Recognizer.load(tmp_path / "model")
    assert np.array_equal(loaded.decide(probes).scores, model.decide(probes).scores)
    assert loaded.predict(probes).tolist() == model.predict(probes).tolist()
    (tmp_path / "cut").write_bytes((tmp_path / "model").read_bytes()[:-9])
    with pytest.raises(FaceplugError, match="damaged"):
        Recognizer.load(tmp_path / "cut")


def test_a_saved_dictionary_is_plain_arrays(classes, tmp_path):
    learned = faceplug.create("learner", "lc-ksvd2", n_atoms=15).learn(*classes[:2], seed=0)
    learned.save(tmp_path / "atoms")
    loaded = Dictionary.load(tmp_path / "atoms")
    for part in ("atoms", "labels", "classifier", "objective"):
        assert np.allclose(getattr(loaded, part), getattr(learned, part), atol=1e-6)
    assert np.array_equal(safetensors.numpy.load_file(tmp_path / "atoms")["atoms"], learned.atoms)


@pytest.mark.parametrize("learner", ["ksvd", "mod", "online", "lc-ksvd2", "fddl"])
def test_a_learner_records_an_objective_that_falls(classes, learner):
    objective = faceplug.create("learner", learner, n_atoms=15).learn(*classes[:2], seed=0).objective
    assert len(objective) > 1
    assert objective[-1] < objective[0]


def test_nested_keys_read_and_set_options():
    model = Recognizer("src", coder="omp").set_params(classifier__coder__sparsity=7)
    assert model.get_params()["classifier__coder__sparsity"] == 7
    assert Recognizer(**model.get_params(deep=False)).get_params() == model.get_params()
    tags = model.__sklearn_tags__().input_tags
    assert (tags.two_d_array, tags.three_d_array) == (False, True)
