"""Options, slots, flags and methods."""

import pytest

import faceplug
from faceplug import FaceplugError, compose, create, describe


def test_a_slot_has_its_own_defaults_and_a_learner_follows_its_owner():
    feature = compose(feature="dct-bow", classifier="cohort").feature
    assert feature.coder == feature.learner.coder == create("coder", "omp", sparsity=4) != create("coder", "omp")


def test_a_replacement_keeps_the_options_that_it_also_has():
    feature = compose("dct-sparse", coder="ormp", learner="samples").feature
    assert feature.coder == create("coder", "ormp", sparsity=4)
    assert feature.learner == create("learner", "samples", n_atoms=1024)


def test_settings_win_over_flags_and_reach_nested_slots():
    settings = {"feature.coder": "omp", "feature.coder.sparsity": "2", "feature.learner.coder.tolerance": "0.1"}
    feature = compose("dct-sparse", coder="ormp", settings=settings).feature
    assert feature.coder == create("coder", "omp", sparsity=2)
    assert feature.learner.coder == create("coder", "omp", sparsity=2, tolerance=0.1)


def test_a_slot_takes_a_component_a_name_or_a_table():
    ormp = create("coder", "ormp")
    assert all(create("learner", "ksvd", coder=coder).coder == ormp for coder in (ormp, "ormp", {"name": "ormp"}))


@pytest.mark.parametrize("address", ["1", "tan-triggs"])
def test_preprocessors_are_addressed_by_position_or_name(address):
    pipeline = compose(preprocess=["equalize", "tan-triggs"], settings={f"preprocess.{address}.gamma": "0.5"})
    assert pipeline.preprocess == (create("preprocessor", "equalize"), create("preprocessor", "tan-triggs", gamma=0.5))


def test_a_described_pipeline_builds_again():
    pipeline = compose(preprocess=["tan-triggs"], coder="ormp", settings={"feature.size": "40x32"})
    assert pipeline.feature.size == faceplug.Size(height=40, width=32)
    assert compose(**{part: spec for part, spec in describe(pipeline).items() if part != "name"}) == pipeline


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"feature": "dct-bwo"}, "Did you mean 'dct-bow'"),
        ({"method": "dct"}, "Unknown method"),
        ({"coder": "opm"}, "Unknown coder"),
        ({"feature": "pixels", "classifier": "nearest", "coder": "omp"}, "takes the coder omp.*feature dct-bow"),
        ({"feature": create("coder", "omp")}, "takes a feature, but omp is a coder"),
        ({"settings": {"feature.coder.sparsty": 2}}, "Did you mean 'sparsity'"),
        ({"settings": {"featur.size": "8x8"}}, "Did you mean 'feature'"),
        ({"settings": {"feature.coder.sparsity": "0"}}, r"feature.coder \(omp\): 'sparsity' must be >= 1"),
        ({"settings": {"feature.coder.sparsity": 2.5}}, "must be a whole number"),
        ({"settings": {"feature.coder.tolerance": "nan"}}, "must be a finite number"),
        ({"settings": {"feature.size": "24"}}, "HEIGHTxWIDTH"),
        ({"settings": {"feature.size": "6x5"}}, "too small for a patch"),
        ({"settings": {"feature.signs": "both"}}, "one of absolute, split"),
        ({"settings": {"preprocess.0.gamma": 1}}, "Unknown member of preprocess"),
        ({"feature": "pixels", "classifier": {"name": "nearest", "metric": "block-l2"}}, "would fit: .*dct-bow"),
    ],
)
def test_refusals(parts, message):
    with pytest.raises(FaceplugError, match=message):
        compose(**parts)


def test_a_flag_fills_every_open_slot_that_can_take_it():
    def coders(**parts):
        pipeline = compose(feature="dct-bow", **parts)
        return pipeline.feature.coder, pipeline.classifier.coder

    patch, face = coders(classifier="src", coder="ormp")
    assert (patch, face) == (create("coder", "ormp", sparsity=4), create("coder", "ormp", sparsity=30))
    assert [coder.name for coder in coders(classifier="ibomp", coder="ormp")] == ["ormp", "ibomp"]
    assert [coder.name for coder in coders(classifier="src", coder="bomp")] == ["omp", "bomp"]
    assert [coder.name for coder in coders(classifier="rsc", coder="ormp")] == ["ormp", "lasso"]
    assert [coder.penalty for coder in coders(classifier="src", coder="lasso")] == [1.0, 5e-4]


def test_lc_ksvd_has_a_coder_of_its_own_and_drives_any_learner():
    rule = compose("lc-ksvd2").classifier
    assert (rule.coder.name, rule.learner.coder.name, rule.learner.learner.coder.name) == ("ormp", "omp", "omp")
    rule = compose("lc-ksvd2", learner="mod", coder="lasso").classifier
    assert (rule.learner.name, rule.learner.learner.name, rule.learner.learner.iterations) == ("lc-ksvd2", "mod", 50)
    assert rule.coder == rule.learner.coder == rule.learner.starter.coder == create("coder", "lasso")


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"method": "rsc", "coder": "omp"}, "does not give weighted coding. These would fit: elastic-net, lasso"),
        ({"method": "src", "learner": "ksvd"}, "does not give labelled atoms. These would fit: .*metaface"),
        ({"method": "dct-sparse", "coder": "bomp"}, "it needs labelled atoms.* would fit: .*omp"),
        ({"method": "ibomp", "settings": {"classifier.coder": "omp"}}, "fixed to ibomp"),
        ({"method": "lc-ksvd2", "settings": {"classifier.learner": "fddl"}}, "linear classifier.*d-ksvd"),
    ],
)
def test_a_misfit_says_what_would_fit(parts, message):
    with pytest.raises(FaceplugError, match=message):
        compose(**parts)
