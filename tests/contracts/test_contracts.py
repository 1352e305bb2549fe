"""Every installed component passes its contract, and a broken one of each kind does not."""

import attrs
import numpy as np
import pytest
from scipy.sparse import csr_array

import faceplug
from faceplug import testing
from faceplug.registry.entries import installed

CASES = [
    pytest.param(entry, check, id=f"{entry.kind}.{entry.name}-{check}")
    for entry in installed().entries
    for check in testing.checks(entry.kind)
]


@pytest.mark.parametrize(("entry", "check"), CASES)
def test_installed(entry, check):
    check(entry.load() if entry.kind in ("method", "experiment") else faceplug.create(entry.kind, entry.name))


@pytest.mark.parametrize("check", testing.checks("preprocessor"), ids=str)
def test_face_align_with_its_model(models, check):
    check(faceplug.create("preprocessor", "face-align"))


def broken(kind, name, **methods):
    """An installed component with some methods replaced. Each replacement gets the sound component first."""
    sound = faceplug.create(kind, name)
    wrapped = {key: lambda _, *args, new=new: new(sound, *args) for key, new in methods.items()}
    cls = attrs.frozen(type("Broken", (type(sound),), {"__doc__": "Broken on purpose.", **wrapped}))
    return cls(**attrs.asdict(sound, recurse=False))


def scale_in_place(array):
    array *= 0.5
    return array


def noisy(array):
    return array + 1e-3 * np.random.default_rng().random(array.shape, np.float32)


FAULTS = [
    ("dataset", "demo", "fetch", lambda _: faceplug.FaceSet([faceplug.Sample("a", b"", {})]), "no attribute 'person'"),
    ("dataset", "folder", "recognises", lambda *_: True, "claims a folder that holds only a text file"),
    ("preprocessor", "equalize", "apply", lambda _, x: x[:, 1:], r"have the shape \(6, 31, 28\), not \(6, 32, 28\)"),
    ("preprocessor", "equalize", "apply", lambda _, x: scale_in_place(x), "changed its input"),
    ("preprocessor", "equalize", "apply", lambda _, x: x / x.max(initial=1e-9), "what else is in the batch"),
    ("preprocessor", "equalize", "apply", lambda _, x: np.log(x), "blank_images_stay_finite.*divide by zero"),
    ("protocol", "first", "splits", lambda _, t, rng: [faceplug.Split(range(144), [0])], "also trains on that image"),
    ("protocol", "first", "splits", lambda _, t, rng: [([0], [1])], "no faceplug.Split"),
    ("protocol", "first", "splits", lambda _, t, rng: [faceplug.Split(range(1, len(t.labels)), [0])], "its sequence"),
    ("protocol", "random", "splits", lambda p, t, _: p.splits(t, np.random.default_rng()), "splits differ"),
    ("corruption", "noise", "apply", lambda _, x, rng: x.copy(), "changes nothing"),
    ("corruption", "noise", "apply", lambda _, x, rng: scale_in_place(x), "changed its input"),
    ("corruption", "noise", "apply", lambda _, x, rng: noisy(x), "differ between two equal calls"),
    ("preprocessor", "face-crop", "locate", lambda *_: [faceplug.Box(3, 3, 3, 9)], "is empty"),
    ("feature", "pixels", "transform", lambda _, s, x: x, "not images x dimension"),
    ("feature", "pixels", "transform", lambda f, s, x: 0 * f.transform(s, x), "no nearer to each other"),
    ("feature", "pixels", "transform", lambda f, s, x: noisy(f.transform(s, x)), "differ between two equal calls"),
    ("feature", "pixels", "fit", lambda *_: {"model": object()}, "cannot hold a object"),
    ("coder", "omp", "solve", lambda c, y, d: c.solve(y, d).toarray(), "not a scipy.sparse.csr_array"),
    ("coder", "omp", "solve", lambda c, y, d: csr_array((len(y), len(d))), "100% of each signal is left"),
    ("coder", "omp", "solve", lambda c, y, d: c.solve(scale_in_place(y), d), "writes to its input"),
    ("coder", "omp", "solve", lambda c, y, d: c.solve(y + np.float32(1e-3), d), "zero signal has a code"),
    ("learner", "samples", "train", lambda _, lesson: faceplug.Dictionary(lesson.signals.T), "atoms have dimension 60"),
    ("learner", "samples", "train", lambda _, lesson: faceplug.Dictionary(lesson.signals), "labels are None"),
    ("learner", "ksvd", "train", lambda k, lesson: faceplug.Dictionary(noisy(k.train(lesson).atoms)), "atoms differ"),
    ("classifier", "nearest", "decide", lambda c, s, x: c.decide(s, x).scores, "not faceplug.Decision"),
    ("classifier", "nearest", "decide", lambda c, s, x: faceplug.Decision(-c.decide(s, x).scores), "negate a distance"),
    ("classifier", "nearest", "decide", lambda c, s, x: c.decide(s, x - x.sum(0) / 200), "what else is in the batch"),
]


@pytest.mark.parametrize(("kind", "name", "method", "fault", "message"), FAULTS)
def test_a_broken_component_is_told_what_is_wrong(kind, name, method, fault, message):
    with pytest.raises(testing.ContractError, match=f"The {kind} {name} fails .*{message}"):
        testing.check(broken(kind, name, **{method: fault}))


def test_a_broken_method_is_told_what_is_wrong():
    parts = {"feature": faceplug.use("pixels"), "classifier": faceplug.use("nearest", metric="block-l2")}
    with pytest.raises(testing.ContractError, match="needs vectors in blocks"):
        testing.check(faceplug.Method(name="mine", description="Broken on purpose.", **parts))
