import numpy as np

from faceplug import create


def test_pixels_run_row_by_row():
    images = np.array([[[1, 2, 3], [4, 5, 6]]], np.float32)
    assert create("feature", "pixels").transform({}, images).tolist() == [[1, 2, 3, 4, 5, 6]]
