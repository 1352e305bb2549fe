"""Whether a crop looks like a face, with no trained model: it is matched against a sketch of eyes, nose and mouth."""

import functools

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image
from scipy.ndimage import gaussian_filter

from faceplug.data.geometry import shrunk_grey
from faceplug.support.arrays import Floats

_LIKENESS = 4.6  # most objects score 1 to 4, and most faces 6 to 11
# From eye to eye, in a crop 20 cells wide (a loose crop to a tight one), and the tilt in radians.
_POSES = [(span, tilt) for span in (5.6, 6.6, 7.6, 8.8, 10, 11.2, 12.4) for tilt in (-0.2, 0, 0.2)]


def looks_like_face(face: Image.Image) -> bool:
    """Whether one roughly upright face fills the crop: a sketch matches it at some size, tilt and small shift."""
    # Small, tilted and off-centre sketches are the likeliest to match by chance, so they must match better.
    costs = [4 * abs(tilt) + 0.15 * (8 - span) for span, tilt in _POSES] + np.linspace(-1, 1, 7)[:, None] ** 2
    views = sliding_window_view(np.pad(_traits(face), ((0, 0), (6, 6), (6, 6))), (5, 30, 26)).reshape(7, 7, -1)
    whole, eyes_and_mouth = (views @ sketches.T for sketches in _sketches())
    return bool(np.any(np.minimum(whole, 3 * eyes_and_mouth) - costs >= _LIKENESS))  # an outline alone is no face


def _traits(face: Image.Image) -> Floats:
    """Five maps of 24 x 20 cells. Each is relative to the contrast nearby, so that shadows count as lit parts do."""
    light = np.log(shrunk_grey(face, (40, 48), Image.Resampling.BILINEAR) + 2)
    down, across = np.gradient(light)
    edges = down**2 + across**2
    nearby = edges + gaussian_filter(edges, 3) + 3e-4
    level, slanted, busy = 3 * (down**2 - across**2) / nearby, 6 * down * across / nearby, 3 * edges / nearby
    spots, lines = gaussian_filter(light, 2) - light, gaussian_filter(light, 1, order=(2, 0))
    spots, lines = (1.4 * dark / np.sqrt(gaussian_filter(dark**2, 3) + 3e-4) for dark in (spots, lines))
    maps = np.stack([level, slanted, busy - busy.mean(), spots, lines])
    cells = (maps[:, ::2, ::2] + maps[:, ::2, 1::2] + maps[:, 1::2, ::2] + maps[:, 1::2, 1::2]) / 4
    return cells - 0.3 * cells.mean(axis=2, keepdims=True)  # a horizon or a line of text is no pair of eyes


@functools.cache
def _sketches() -> Floats:
    return np.stack([_sketch(*pose) for pose in _POSES], axis=1).reshape(2, len(_POSES), -1).astype(np.float32)


def _sketch(span: float, tilt: float) -> Floats:
    """The traits of a face with eyes at (-0.5, 0) and (0.5, 0) and a mouth at (0, 1.1): all, and of those parts."""
    rows, columns = np.mgrid[-14.5:15, -12.5:13]
    place = (columns + 1j * rows) * np.exp(-1j * tilt) / span + 0.3j
    x, y = place.real, place.imag
    inside = np.exp(-(((x / 1.05) ** 2 + ((y - 0.45) / 1.1) ** 2) ** 3))

    def blob(across: float, down: float, width: float, height: float) -> Floats:
        return np.exp(-(((abs(x) - across) / width) ** 2 + ((y - down) / height) ** 2) / 2)

    def contrast(part: Floats) -> Floats:
        return (part - np.average(part, weights=inside)) * inside

    eyes, brows, bridge = blob(0.5, 0, 0.22, 0.1), blob(0.5, -0.28, 0.25, 0.07), blob(0, 0.25, 0.15, 0.28)
    nostrils, mouth, cheeks = blob(0, 0.7, 0.2, 0.08), blob(0, 1.08, 0.33, 0.09), blob(0.55, 0.38, 0.22, 0.18)
    dark = contrast(eyes + brows / 4 + nostrils / 2 + mouth - bridge / 2 - cheeks / 2)
    parts = blob(0.5, -0.08, 0.25, 0.2) + blob(0, 1.1, 0.35, 0.2) + nostrils / 2
    busy = contrast(parts + nostrils / 2 - cheeks)
    # An edge's direction is a complex number at twice its angle: 1 is level, and -1 upright.
    oval = (y - 0.15) / 1.7 + 1j * x / 1.25
    outline = np.exp(-(((abs(oval) - 1) / 0.13) ** 2) / 2 + 2j * np.angle(oval))
    slants = 1j * np.sign(x) * (blob(0.7, 1.2, 0.25, 0.25) - blob(0.35, 0.5, 0.2, 0.25))  # the jaw; the nose's wings
    edges = (contrast(parts - 1.2 * blob(0, 0.2, 0.2, 0.28)) + 0.3 * outline + 0.25 * slants) * np.exp(-2j * tilt)
    edges, busy, dark = (part / np.linalg.norm(part) for part in (edges, busy, dark))
    maps = np.stack([edges.real, edges.imag, 0.3 * busy, 0.5 * dark, 0.5 * dark])
    features = ((abs(abs(x) - 0.56) < 0.34) & (abs(y) < 0.45)) | ((abs(x) < 0.7) & (abs(y - 1.15) < 0.35))
    return np.stack([maps, maps * features]) / np.linalg.norm(maps)
