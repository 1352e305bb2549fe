"""Whether a face is worth enrolling or naming, and if not, why."""

import numpy as np
from PIL import Image

from faceplug.data.geometry import shrunk_grey
from faceplug.support.arrays import Floats

NOT_A_FACE = "no face found"
SMALLEST_FACE = 20  # pixels
TOO_SMALL = f"the face is too small (under {SMALLEST_FACE} pixels)"
_FLATTEST = 0.05  # grey levels of detail: faces in deep shadow have little more
# Detail over one step against two, in each direction, as motion blurs only one. Smooth is 0.25; faces are 0.4 to 0.8.
_SOFTEST = {(0, 1): 0.365, (1, 0): 0.365, (1, 1): 0.42, (1, -1): 0.42}
_EVENEST = 0.775  # mean detail against its root mean square: Gaussian noise of any width has 0.8, and faces under 0.75


def face_flaw(crop: Image.Image, detected: bool = False) -> str:
    """Why a grey or RGB crop is of no use as a face, in a few words. It is empty if the crop is usable.

    The crop is judged at one size, so enlarging it changes nothing. If a face was `detected` in it, only its size and
    sharpness are in doubt, and a scarf or a turned head does not count against it.
    """
    if min(crop.size) < SMALLEST_FACE:
        return TOO_SMALL
    pixels = shrunk_grey(crop, (32, 36), Image.Resampling.LANCZOS)
    fine, coarse = (np.array([_bend(pixels, step * y, step * x) for y, x in _SOFTEST]) for step in (1, 2))
    if fine.min() < _FLATTEST or (not detected and (_is_noise(crop) or not _looks_like_face(crop))):
        return NOT_A_FACE
    if np.any(fine / coarse.clip(_FLATTEST) < list(_SOFTEST.values())):
        return "the face is too blurred"
    return ""


def _bend(pixels: Floats, y: int, x: int) -> float:
    """The size of the second difference over a step of (y, x), away from the border."""
    before, here, after = (pixels[3 + k * y : -3 + k * y, 3 + k * x : -3 + k * x] for k in (-1, 0, 1))
    return float(np.sqrt(np.mean((before - 2 * here + after) ** 2)))


def _is_noise(crop: Image.Image) -> bool:
    pixels = shrunk_grey(crop, (40, 48), Image.Resampling.LANCZOS)
    detail = np.diff(pixels, 2, axis=0)[1:-1, 2:-2] + np.diff(pixels, 2, axis=1)[2:-2, 1:-1]  # the Laplacian
    return bool(abs(detail).mean() > _EVENEST * detail.std())


def _looks_like_face(crop: Image.Image) -> bool:
    from faceplug.data.likeness import looks_like_face  # imports scipy, which a detected face can do without

    return looks_like_face(crop)
