import numpy as np
import pytest

import faceplug
from faceplug.experiments.loading import load
from faceplug.registry.builder import create_from_text


@pytest.mark.parametrize("shape", [(48, 42), (48, 42, 3)])
@pytest.mark.parametrize("text", ["noise:0.5", "noise:0", "block:0.3", "block:0.95", "block:1"])
def test_the_stated_share_is_replaced(shape, text):
    images, corruption = np.full((5, *shape), -1, np.float32), create_from_text("corruption", text)
    changed = (corruption.apply(images, np.random.default_rng(0)) >= 0).reshape(5, 48 * 42, -1).all(axis=2)
    assert changed.mean(axis=1) == pytest.approx([corruption.share] * 5, abs=0.015)
    assert (images == -1).all()


def test_a_block_is_one_square_picture_in_different_places():
    damaged = create_from_text("corruption", "block:0.25").apply(
        np.full((6, 40, 40), -1, np.float32), np.random.default_rng(0)
    )
    assert {tuple(np.ptp(np.argwhere(image >= 0), axis=0)) for image in damaged} == {(19, 19)}
    assert len({image[image >= 0].tobytes() for image in damaged}) == 1 < len({image.tobytes() for image in damaged})


def test_probes_alone_are_damaged_after_the_resize_and_before_the_relighting(monkeypatch):
    pipeline, seen = faceplug.compose(preprocess=["equalize"], feature="pixels", classifier="nearest"), []
    monkeypatch.setattr(type(pipeline.preprocess[0]), "apply", lambda _, images: seen.append(images) or images)
    result = faceplug.evaluate(pipeline, dataset_options={"people": 2}, protocol="first:5", corrupt="noise:0.5")
    train, test = (next(batch for batch in seen if len(batch) == count) for count in (10, 14))
    frames, split = np.array(load(result.data.faces, [pipeline.framing])[1][pipeline.framing]), result.trials[0].split
    assert np.array_equal(train, frames[split.train])
    assert np.mean(test != frames[split.test]) == pytest.approx(0.5, abs=0.001)


@pytest.mark.parametrize(
    ("text", "message"),
    [("noise:x", "noise:SHARE"), ("noise:30", "must be <= 1"), ("blur:0.3", "Available: block, noise")],
)
def test_refusals(text, message):
    with pytest.raises(faceplug.FaceplugError, match=message):
        create_from_text("corruption", text)
