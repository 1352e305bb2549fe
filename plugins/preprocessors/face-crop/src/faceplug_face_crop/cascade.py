"""The cascade, at its own window size on a pyramid of copies, with each window as one vote.

scikit-image's own search over scales slides large windows by one pixel, which takes four times as
long, and it does not say how many windows agreed.
"""

import functools
import math
from typing import NamedTuple

import numpy as np
from PIL import Image
from skimage.data import lbp_frontal_face_cascade_filename
from skimage.feature import Cascade

from faceplug import Floats

_WINDOW = 24
_LEVEL = 1.12  # the ratio of one copy's size to the next
_BORDER = 3  # lets a window reach past the edge
_MAX_ASPECT = 8


class Face(NamedTuple):
    x: float
    y: float
    side: float
    votes: int


def find_faces(grey: Image.Image, smallest: float) -> list[Face]:
    """Every candidate down to `smallest` of the shorter side, the most voted for first. None lies on another."""
    shorter = max(min(grey.size), max(grey.size) / _MAX_ASPECT)
    finest = min(1, _WINDOW / (smallest * shorter))
    factor = max(1, int(0.5 / finest))
    reduced, levels = grey.reduce(factor), math.log(max(1, finest * shorter / (_WINDOW - _BORDER)), _LEVEL)
    windows = np.vstack(
        [_windows(reduced, factor * finest / _LEVEL**level) * factor for level in range(int(levels) + 1)]
    )

    faces = []
    while len(windows):
        sides = windows[:, 2]
        agree = np.all(abs(windows[:, None] - windows) < np.outer(sides, [0.2, 0.2, 0.35])[:, None], axis=2)
        voters = agree[agree.sum(axis=1).argmax()]
        x, y, side = windows[voters].mean(axis=0).tolist()
        faces.append(Face(x, y, side, int(voters.sum())))
        windows = windows[~voters & (abs(windows[:, :2] - (x, y)).max(axis=1) > 0.6 * np.maximum(side, sides))]
    return faces


def _windows(grey: Image.Image, scale: float) -> Floats:
    """The centre and side, in `grey`, of each window that the cascade accepts in a copy at `scale`."""
    size = max(_WINDOW, round(grey.width * scale)), max(_WINDOW, round(grey.height * scale))
    pixels = np.pad(np.asarray(grey.resize(size, Image.Resampling.BILINEAR)), _BORDER, mode="edge")
    hits = _cascade().detect_multi_scale(
        pixels,
        2,
        1,
        (_WINDOW, _WINDOW),
        (_WINDOW + 1, _WINDOW + 1),
        min_neighbor_number=0,
        intersection_score_threshold=1,
    )
    windows = np.array([(hit["c"], hit["r"], _WINDOW) for hit in hits], float).reshape(-1, 3)
    windows[:, :2] += _WINDOW / 2 - _BORDER
    return windows * (grey.width / size[0], grey.height / size[1], 1 / scale)


@functools.cache
def _cascade() -> Cascade:
    return Cascade(lbp_frontal_face_cascade_filename())
