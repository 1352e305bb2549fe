"""Finds faces of any size and at any angle, with a detector that sees only some of each.

A scan of the photo gives candidates. One that is doubtful, tilted or of an awkward size gets a closer look, upright and
at the size that suits YuNet, which mends its landmarks and tells faces from other things. YuNet scores a face that is
upside down as high as 0.9, and puts upright landmarks on it, so only a higher score settles which way is up.
"""

import cmath
import math

import attrs
from PIL import Image

from faceplug_face_align.geometry import Pyramid, Similarity, middle
from faceplug_face_align.yunet import Detection, YuNet, coincide, distinct

_CANDIDATE = 0.5  # the score that earns a closer look
_FAINT = 0.3  # the score that will do where a face is expected
_SURE = 0.91
_GOOD = 0.88  # the least score of a face that is far from upright, as each turn is a new chance for a false one
_SCORE_NOISE = 0.015  # two looks at one face differ by this much

_LEVEL = math.radians(5)  # landmarks that lean less than this need no closer look
_STRAIGHT = math.radians(3)  # nor, from close by, another
_LAG = 1.8  # landmarks show only about half of a face's tilt
_LONGEST_STEP = math.radians(30)
_SLANT = math.radians(40)
_STEEP = math.radians(60)
_SIDES = (48, 256)  # the sizes of face, in pixels, whose landmarks are good
_FILLING = 0.8  # of the longer side
_VIEW, _VIEWED_SIDE = (128, 128), 80  # a closer look, and the face in it
_VIEWED_CROP = 100
_STRAIGHTENINGS = 4
_SMALLEST_SCAN = 96
_TURNS = {1j: Image.Transpose.ROTATE_90, -1: Image.Transpose.ROTATE_180, -1j: Image.Transpose.ROTATE_270}


@attrs.frozen
class Search:
    """The search of one photo.

    Attributes:
        confidence: the least score of a face.
        pixels: the most pixels that a scan takes in.
        refine: whether even a clear face gets a closer look.
    """

    detector: YuNet
    photo: Pyramid
    confidence: float
    pixels: float
    refine: bool

    def faces(self) -> list[Detection]:
        """Every face, in no particular order."""
        faces = self._scan(1)
        if not faces or not self._is_right_way_up(max(faces, key=_merit)):
            faces += [face for turn in _TURNS for face in self._scan(turn)]
        return distinct(sorted(faces, key=_merit, reverse=True))

    def faint_face(self) -> Detection | None:
        """The face in a loose crop, though a scarf or dark glasses leave it a low score."""
        size = self.photo.image.size
        where = Similarity.about(middle(size), max(size) / _VIEWED_CROP, _VIEW)
        faces = (face.mapped(where) for face in self.detector.detect(self.photo.view(where, _VIEW), _FAINT))
        # In a crop that the face fills, faint landmarks are a worse guide than the crop's own edges.
        return next((face for face in faces if 0.5 < face.width / size[0] < 0.9), None)

    def _scan(self, turn: complex) -> list[Detection]:
        """The faces that are about upright once the photo is turned."""
        candidates = []
        for image, step in self._copies():
            centre = step * (middle(image.size) + 0.5 + 0.5j) - (0.5 + 0.5j)
            turned = image if turn == 1 else image.transpose(_TURNS[turn])
            where = Similarity.about(centre, step * turn, turned.size)
            for face in self.detector.detect(turned, _CANDIDATE):
                candidates.append((face.mapped(where), not self.refine and _is_clear(face, turned)))

        faces: list[Detection] = []
        for candidate, clear in sorted(candidates, key=lambda pair: (not pair[1], -pair[0].score)):
            if any(coincide(candidate, face) for face in faces):
                continue
            seen = candidate if clear else self._straighten(candidate, _corrected(cmath.phase(turn), candidate))
            if not any(face and face.score >= _GOOD for face in (seen, *faces)):
                seen = self._slanted(candidate, cmath.phase(turn)) or seen
            if seen and self._is_credible(seen):
                faces.append(seen)
        return faces

    def _copies(self) -> list[tuple[Image.Image, float]]:
        """Copies of the photo, each with its pixel's size, so that any face has a good size in one of them."""
        image = self.photo.image
        if max(image.size) < _SMALLEST_SCAN:
            times = math.ceil(_SMALLEST_SCAN / max(image.size))
            return [(image.resize((times * image.width, times * image.height), Image.Resampling.BICUBIC), 1 / times)]
        factors = [2 ** max(0, math.ceil(math.log(image.width * image.height / self.pixels, 4)))]
        while min(image.size) / factors[-1] > _SIDES[1]:
            factors.append(4 * factors[-1])
        return [(self.photo.reduced(factor), factor) for factor in factors]

    def _slanted(self, face: Detection, turn: float) -> Detection | None:
        """Try both slants from the photo's angle, as a steeply tilted face's landmarks may not lean the right way."""
        looks = (self._straighten(face, turn + slant) for slant in (-_SLANT, _SLANT))
        return max((look for look in looks if look and look.score >= _GOOD), key=_merit, default=None)

    def _straighten(self, face: Detection, tilt: float) -> Detection | None:
        """Look closer, and again while the landmarks show that the face is still tilted."""
        looks: list[Detection] = []
        while len(looks) < _STRAIGHTENINGS and (seen := self._look(face, tilt)):
            looks.append(seen)
            if abs(_lean(seen, tilt)) < _STRAIGHT:
                break
            face, tilt = seen, _corrected(tilt, seen)
        # A later look is straighter, so it counts unless it is clearly worse.
        best = max((look.score for look in looks), default=0)
        return next((look for look in reversed(looks) if look.score > best - _SCORE_NOISE), None)

    def _look(self, face: Detection, tilt: float) -> Detection | None:
        """The face as it appears from close by, if it is taken to have this tilt."""
        where = Similarity.about(face.centre, cmath.rect(face.side / _VIEWED_SIDE, tilt), _VIEW)
        seen = (found.mapped(where) for found in self.detector.detect(self.photo.view(where, _VIEW), _CANDIDATE))
        return next((found for found in seen if coincide(found, face)), None)

    def _is_credible(self, face: Detection) -> bool:
        x, y, (width, height) = face.centre.real, face.centre.imag, self.photo.image.size
        least = self.confidence if abs(face.tilt) < _STEEP else max(self.confidence, _GOOD)
        return face.score >= least and 0 <= x < width and 0 <= y < height

    def _is_right_way_up(self, face: Detection) -> bool:
        """Turning one face costs far less than scanning the photo three more times."""
        if abs(face.tilt) >= _STEEP:
            return False
        if face.score >= _SURE:
            return True
        rivals = (self._straighten(face, face.tilt + cmath.phase(turn)) for turn in _TURNS)
        return not any(rival and abs(rival.tilt) >= _STEEP and _merit(rival) > _merit(face) for rival in rivals)


def _is_clear(face: Detection, scanned: Image.Image) -> bool:
    """Whether the scan's landmarks can be trusted. They are poor in a tight crop, which shows no outline."""
    largest = min(_SIDES[1], _FILLING * max(scanned.size))
    return face.score >= _SURE and abs(face.tilt) < _LEVEL and _SIDES[0] <= face.side <= largest


def _merit(face: Detection) -> float:
    """Most photos are upright, so a turned face must score clearly better."""
    return face.score + _SCORE_NOISE if abs(face.tilt) < _STEEP else face.score


def _lean(face: Detection, tilt: float) -> float:
    """How far the landmarks lean in a view at this angle."""
    return math.remainder(face.tilt - tilt, math.tau)


def _corrected(tilt: float, face: Detection) -> float:
    """The likely tilt of a face that was seen in a view at this angle."""
    return tilt + max(-_LONGEST_STEP, min(_LONGEST_STEP, _LAG * _lean(face, tilt)))
