import numpy as np
import pytest
import skimage.data
from PIL import Image

import faceplug

CROP = faceplug.create("preprocessor", "face-crop")


@pytest.fixture(scope="module")
def astronaut():
    return Image.fromarray(skimage.data.astronaut())


@pytest.mark.parametrize("scale", [1, 6])
def test_the_box_holds_the_head_at_any_size(astronaut, scale):
    (box,) = CROP.locate(astronaut.resize((512 * scale,) * 2))
    assert np.allclose(np.divide(box, scale), (170, 40, 280, 180), atol=15)


def test_several_faces_come_largest_first(astronaut):
    head, photo = astronaut.crop((130, 10, 320, 220)), Image.new("RGB", (900, 600), "grey")
    photo.paste(head, (30, 200))
    photo.paste(head.resize((380, 420)), (450, 50))
    large, small = CROP.locate(photo)
    assert small.right < 220 < 450 < large.left


@pytest.mark.parametrize("size", [(92, 112), (640, 480), (1, 1), (3000, 2)])
def test_blank_and_noise_hold_no_face(rng, size):
    assert (
        CROP.locate(Image.new("L", size, 90))
        == CROP.locate(Image.fromarray(rng.integers(0, 256, size[::-1], np.uint8)))
        == []
    )


@pytest.mark.parametrize("name", ["brick", "coffee", "rocket"])
def test_scenes_hold_no_face(name):
    assert CROP.locate(Image.fromarray(getattr(skimage.data, name)())) == []


def test_crops_stay_whole_whether_the_cascade_fires_or_not(drawn):
    assert {tuple(CROP.locate(image)) for images in drawn for image in images} == {((0, 0, 64, 80),)}


@pytest.mark.parametrize(("name", "whole"), [("orl", True), ("yale", False)])
def test_real_images_are_framed_in_one_way(data, name, whole):
    images = [faceplug.read_image(sample.image) for sample in faceplug.open_dataset(data / name)[1].samples[::3]]
    same = np.mean(
        [[face.origin for face in CROP.find(image)[:1]] == ["whole" if whole else "detected"] for image in images]
    )
    assert same >= (1 if whole else 0.94)
