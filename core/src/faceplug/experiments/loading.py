"""Reading a data set's samples, once for all the pipelines of a plan."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import attrs
import numpy as np
from PIL import Image

from faceplug.components.corruption import Corruption
from faceplug.components.protocol import SampleTable
from faceplug.data.faces import find_subject
from faceplug.data.frames import Frames, Framing
from faceplug.data.images import read_photo, rereadable
from faceplug.data.samples import FaceSet, Sample, Skipped
from faceplug.data.source import natural_key
from faceplug.parallel import map_items
from faceplug.pipeline.pipeline import Pipeline
from faceplug.support.arrays import Floats, Ints
from faceplug.support.errors import FaceplugError, UnreadableImageError, some, unknown


@attrs.frozen(eq=False, repr=False)
class LoadedData(SampleTable):
    """The samples that could be read, and an account of the others."""

    faces: FaceSet = attrs.field(kw_only=True)
    fingerprints: Sequence[bytes] = attrs.field(kw_only=True)
    """Equal for samples whose decoded pixels are equal."""
    origins: Mapping[Framing, Sequence[str | None]] = attrs.field(kw_only=True)
    """How each sample's face came about, as in `Face.origin`; None where no face was found."""
    unlabelled: int = attrs.field(kw_only=True)
    """How many samples were left out for want of the label."""

    @property
    def digest(self) -> str:
        """A hash of the pixels and labels, in order."""
        return hashlib.sha256(b"".join(self.fingerprints) + self.labels.astype("<i8").tobytes()).hexdigest()


class _ReadSample(NamedTuple):
    sample: Sample
    fingerprint: bytes
    frames: dict[Framing, Floats]
    origins: dict[Framing, str]


def load(
    faces: FaceSet, framings: Sequence[Framing], label: str = "person"
) -> tuple[LoadedData, dict[Framing, Frames]]:
    """Decode the samples that have the attribute `label`, and frame them in each way. Unreadable ones are skipped."""
    samples = [sample for sample in faces.samples if label in sample.attributes]
    if faces.samples and not samples:
        raise unknown("label", label, {name for sample in faces.samples for name in sample.attributes})
    samples.sort(key=lambda sample: (natural_key(sample.attributes[label]), natural_key(sample.name)))
    outcomes = map_items(lambda sample: _read(sample, framings), samples, 16, "Reading")
    skipped = [*faces.skipped, *(one for one in outcomes if isinstance(one, Skipped))]
    read = [one for one in outcomes if isinstance(one, _ReadSample)]
    kept = [one.sample for one in read]
    classes = list(dict.fromkeys(sample.attributes[label] for sample in kept))
    if len(classes) < 2:
        found = f"only one {label}, {classes[0]}, with {len(kept)} images" if classes else "no images that can be used"
        lost = f" Skipped: {some(f'{item.file} ({item.reason})' for item in skipped)}." if skipped else ""
        raise FaceplugError(f"Recognition needs at least 2 classes, but the data set has {found}.{lost}")
    numbers = {name: number for number, name in enumerate(classes)}
    data = LoadedData(
        kept,
        label,
        classes,
        np.array([numbers[sample.attributes[label]] for sample in kept]),
        faces.protocols,
        faces=attrs.evolve(faces, samples=kept, skipped=skipped),
        fingerprints=[one.fingerprint for one in read],
        origins={framing: [one.origins.get(framing) for one in read] for framing in framings},
        unlabelled=len(faces.samples) - len(samples),
    )
    return data, {framing: [one.frames.get(framing) for one in read] for framing in framings}


def check_readable(pipeline: Pipeline, data: LoadedData, corruption: Corruption | None) -> None:
    """Refuse, by name, a part that needs pictures where there are none."""
    own_vectors = pipeline.feature.prefers_vectors and data.samples[0].vector is not None
    if own_vectors or any(sample.image is None for sample in data.samples):
        pipeline.check_takes_vectors(data.faces.no_pictures)
        if corruption:
            raise FaceplugError(f"The corruption {corruption.name} needs pictures, but these samples are vectors.")


def with_generic(
    data: LoadedData, frames: Mapping[Framing, Frames], generic: FaceSet | None
) -> tuple[Ints, dict[Framing, Frames]]:
    """The labels and frames, followed by those of the generic set, whose people get class numbers of their own."""
    if generic is None:
        return data.labels, dict(frames)
    others, more = load(generic, list(frames), data.label)
    known = set(data.fingerprints)
    if shared := [one.name for one, own in zip(others.samples, others.fingerprints, strict=True) if own in known]:
        raise FaceplugError(f"The generic set must show other people, but the data set has {some(shared, 3)} too.")
    labels = np.concatenate([data.labels, others.labels + len(data.classes)])
    return labels, {framing: [*own, *more[framing]] for framing, own in frames.items()}


def _read(sample: Sample, framings: Sequence[Framing]) -> _ReadSample | Skipped:
    """Framings that decode and crop alike share that work."""
    if sample.image is None and sample.vector is not None:
        fingerprint = hashlib.sha256(sample.vector.tobytes()).digest()
        return _ReadSample(
            sample, fingerprint, dict.fromkeys(framings, sample.vector), dict.fromkeys(framings, "whole")
        )
    try:
        source = rereadable(sample.image)
        photos = {detail: read_photo(source, detail) for detail in {framing.detail for framing in framings}}
    except UnreadableImageError as error:
        return Skipped(sample.name, str(error))
    ways = {(framing.detail, framing.croppers) for framing in framings}
    subjects = {(detail, croppers): find_subject(photos[detail], croppers) for detail, croppers in ways}
    read = _ReadSample(sample, _fingerprint(photos[max(photos)].image), {}, {})
    for framing in framings:
        if framing.prefers_vectors and sample.vector is not None:
            read.frames[framing], read.origins[framing] = sample.vector, "whole"
        elif face := subjects[framing.detail, framing.croppers]:
            read.frames[framing], read.origins[framing] = framing.frame(face.pixels), face.origin
    return read


def _fingerprint(image: Image.Image) -> bytes:
    """The same for a grey image whether it was stored as grey or as RGB."""
    bands = dict.fromkeys(band.tobytes() for band in image.split())
    return hashlib.sha256(b"".join([str(image.size).encode(), *bands])).digest()
