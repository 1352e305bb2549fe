"""The report's pictures: misclassified probes and learned atoms."""

import base64
import functools
import io
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from PIL import Image

from faceplug.data.frames import Framing
from faceplug.data.geometry import Size
from faceplug.data.images import read_photo
from faceplug.data.pixels import to_bytes
from faceplug.data.samples import Sample
from faceplug.experiments.result import Measurement
from faceplug.experiments.trials import mistakes
from faceplug.support.arrays import Floats
from faceplug.support.errors import UnreadableImageError

_MISTAKES = 6
_LOOKALIKES = 8  # training faces of the wrong class among which the most similar is shown
_ATOMS_ACROSS = 12


class Mistake(NamedTuple):
    file: str
    truth: str
    predicted: str
    probe: str
    lookalike: str


def data_uri(content: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


class Thumbnails:
    """Thumbnails, each read once however many cells show it."""

    def __init__(self) -> None:
        self._thumbnail = functools.cache(_thumbnail)

    def mistakes(self, result: Measurement) -> Iterator[Mistake]:
        """The first split's most confident errors, each beside a training face of the class that it was taken for."""
        trial, data = result.trials[0], result.data
        if data.samples[0].image is None:
            return
        framing = Framing(Size(88, 72), True, result.pipeline.croppers)
        for probe in mistakes(trial)[:_MISTAKES]:
            at, predicted = trial.probes[probe], trial.predicted[probe]
            if trial.split.pairs:
                theirs = trial.split.pairs[1].second[[probe]]
            else:
                theirs = trial.split.train[data.labels[trial.split.train] == predicted][:_LOOKALIKES]
            face, *others = (self._thumbnail(data.samples[index], framing) for index in (at, *theirs))
            lookalike = others[int(np.argmin([abs(other - face).sum() for other in others]))]
            names = result.class_names[trial.enrolled[trial.truth[probe]]], result.class_names[predicted]
            yield Mistake(data.samples[at].name, *names, _encoded(face, "jpeg"), _encoded(lookalike, "jpeg"))


def mosaic(atoms: Floats) -> str:
    """The atoms in rows, each stretched over its own range."""
    axes = tuple(range(1, atoms.ndim))
    tiles = (atoms - atoms.min(axis=axes, keepdims=True)) / np.ptp(atoms, axis=axes, keepdims=True).clip(1e-12)
    across = min(_ATOMS_ACROSS, len(tiles))
    tiles = np.pad(tiles, [(0, -len(tiles) % across), (0, 1), (0, 1), (0, 0)][: atoms.ndim], constant_values=1)
    return _encoded(np.vstack([np.hstack(list(row)) for row in np.split(tiles, len(tiles) // across)]), "png")


def _thumbnail(sample: Sample, framing: Framing) -> Floats:
    try:
        frame = framing.subject(read_photo(sample.image, framing.detail))
    except UnreadableImageError:  # it has gone since the run
        frame = None
    return framing.frame(Image.new("L", (1, 1), 128)) if frame is None else frame


def _encoded(pixels: Floats, kind: str) -> str:
    stream = io.BytesIO()
    Image.fromarray(to_bytes(pixels)).save(stream, kind, quality=88)
    return data_uri(stream.getvalue(), kind)
