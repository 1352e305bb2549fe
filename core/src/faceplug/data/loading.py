"""From `--dataset` to labelled frames."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs
import numpy as np
from PIL import Image

from faceplug.arrays import Floats, Ints
from faceplug.components.dataset import Dataset
from faceplug.data.faces import FaceSet, Sample, Skipped
from faceplug.data.frames import Framing
from faceplug.data.images import read_image
from faceplug.data.source import Source, natural_key
from faceplug.errors import FaceplugError, UnreadableImageError, some, unknown
from faceplug.parallel import map_chunks
from faceplug.plugins.builder import Builder
from faceplug.plugins.registry import installed


def open_dataset(
    dataset: str | os.PathLike[str] | None = None, options: Mapping[str, Any] | None = None
) -> tuple[Dataset, FaceSet]:
    """List a data set's samples, and return them with the component that read them.

    Args:
        dataset: an existing path, whose layout is recognised; else a data set's name; None for the default.
        options: the data set's options. With a name, `path` reads that path in the named layout.
    """
    settings, registry = dict(options or {}), installed()
    source = Source(settings.pop("path")) if "path" in settings else None
    if dataset is None:
        cls = recognise(source) if source else registry.default("dataset", "--dataset")
    elif not source and dataset and Path(dataset).expanduser().exists():
        cls = recognise(source := Source(dataset))
    elif str(dataset) in registry.names("dataset"):
        cls = registry.get("dataset", str(dataset))
    else:
        raise unknown("data set or path", str(dataset), registry.names("dataset"))
    reader: Dataset = Builder().build(cls, {}, settings, "dataset")
    return reader, reader.read(source) if source else reader.fetch()


def recognise(source: Source) -> type[Dataset]:
    """The installed data set whose layout `source` has."""
    layouts: list[type[Dataset]] = installed().working("dataset")
    for layout in sorted(layouts, key=lambda layout: -layout.priority):
        if layout.recognises(source):
            return layout
    if not source.images:
        raise FaceplugError(f"There are no images in {source.path} ({source.entry_count} other entries).")
    names = ", ".join(layout.name for layout in layouts) or "none"
    raise FaceplugError(f"No installed data set recognises the layout of {source.path}. Installed: {names}.")


@attrs.frozen(eq=False)
class Framed:
    """A data set ready for a protocol: the readable samples in natural order, framed and labelled."""

    faces: FaceSet
    label: str
    frames: Mapping[Framing, Sequence[Floats]]
    fingerprints: Sequence[bytes]
    """Equal for samples whose decoded pixels are equal."""
    classes: Sequence[str]
    labels: Ints
    unlabelled: int
    """How many samples were left out for want of the label."""

    @property
    def digest(self) -> str:
        """A hash of the pixels and labels, in order."""
        return hashlib.sha256(b"".join(self.fingerprints) + self.labels.astype("<i8").tobytes()).hexdigest()


def load(faces: FaceSet, framings: Sequence[Framing], label: str = "person") -> Framed:
    """Decode and frame the samples that have the attribute `label`. Unreadable ones are listed as skipped."""
    samples = [sample for sample in faces.samples if label in sample.attributes]
    if faces.samples and not samples:
        raise unknown("label", label, {name for sample in faces.samples for name in sample.attributes})
    samples.sort(key=lambda sample: (natural_key(sample.attributes[label]), natural_key(sample.name)))

    def read(sample: Sample) -> tuple[Sample, list[Floats], bytes] | Skipped:
        try:
            decoded = {detail: read_image(sample.image, detail) for detail in {framing.detail for framing in framings}}
        except UnreadableImageError as error:
            return Skipped(sample.name, str(error))
        alike = {(framing.detail, framing.croppers): framing for framing in framings}
        cropped = {key: framing.crop(decoded[framing.detail]) for key, framing in alike.items()}
        frames = [framing.fit(cropped[framing.detail, framing.croppers]) for framing in framings]
        return sample, frames, _fingerprint(decoded[max(decoded)])

    chunks = map_chunks(lambda chunk: [read(sample) for sample in samples[chunk]], len(samples), 16, "Reading")
    results = [result for chunk in chunks for result in chunk]
    skipped = [*faces.skipped, *(result for result in results if isinstance(result, Skipped))]
    good = [result for result in results if not isinstance(result, Skipped)]
    classes = list(dict.fromkeys(sample.attributes[label] for sample, _, _ in good))
    if len(classes) < 2:
        found = f"only one {label}, {classes[0]}, with {len(good)} images" if classes else "no images that can be used"
        lost = f" Skipped: {some(f'{item.file} ({item.reason})' for item in skipped)}." if skipped else ""
        raise FaceplugError(f"Recognition needs at least 2 classes, but the data set has {found}.{lost}")
    kept, frames, fingerprints = zip(*good, strict=True)
    numbers = {name: number for number, name in enumerate(classes)}
    labels = np.array([numbers[sample.attributes[label]] for sample in kept])
    readable = attrs.evolve(faces, samples=kept, skipped=skipped)
    by_framing = dict(zip(framings, zip(*frames, strict=True), strict=True))
    return Framed(readable, label, by_framing, fingerprints, classes, labels, len(faces.samples) - len(samples))


def _fingerprint(image: Image.Image) -> bytes:
    """The same for a grey image whether it was stored as grey or as RGB."""
    bands = dict.fromkeys(band.tobytes() for band in image.split())
    return hashlib.sha256(b"".join([str(image.size).encode(), *bands])).digest()
