"""Sorting a pile of unnamed photos by person."""

import os
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from faceplug import parallel
from faceplug.data.geometry import Box
from faceplug.data.quality import NOT_A_FACE
from faceplug.data.samples import Sample, Skipped
from faceplug.gallery.annotation import short_stem
from faceplug.gallery.faces import cut_out, encoded, examine, surroundings
from faceplug.gallery.inputs import Photos, nothing_usable, unlabelled
from faceplug.gallery.matching import pair_model
from faceplug.maths import unit_rows
from faceplug.support.arrays import Floats
from faceplug.support.errors import FaceplugError
from faceplug.support.files import check_writable
from faceplug.support.progress import batched

MAX_FACES = 10_000  # every pair is compared, which takes about a gigabyte for so many
_MARGIN, _SIDE = 0.35, 320  # of a face's picture


@attrs.frozen
class GroupedFace:
    """A face in a pile of photos: its `file`, its `box` in the upright photo, and its `picture` as a JPEG."""

    file: str
    box: Box
    picture: bytes = attrs.field(repr=False)


@attrs.frozen
class Group:
    """The `faces` that seem to be one person's, under a `name` such as `person-1`."""

    name: str
    faces: Sequence[GroupedFace]


@attrs.frozen
class Grouping:
    """Photos sorted by person.

    Attributes:
        groups: the largest first. Someone who appears once is a group too.
        skipped: the photos without a usable face, each with the reason.
        threshold: the mean cosine above which two groups were joined.
    """

    groups: Sequence[Group]
    skipped: Sequence[Skipped]
    passed_over: int
    threshold: float

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write a folder of faces for each group, ready to be renamed and enrolled. `folder` must be new or empty."""
        folder = Path(folder)
        check_empty(folder)
        scratch = Path(tempfile.mkdtemp(prefix=".", dir=folder))
        try:
            for group in self.groups:
                (scratch / group.name).mkdir()
                for number, face in enumerate(group.faces, 1):
                    (scratch / group.name / f"{number}-{short_stem(face.file)}.jpg").write_bytes(face.picture)
            for group in self.groups:
                (scratch / group.name).rename(folder / group.name)
        except OSError as error:
            raise FaceplugError(f"The faces cannot be written to {folder}: {error.strerror}.") from error
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def check_empty(folder: Path) -> None:
    """Earlier groups may have been renamed and sorted by hand, so they are never replaced."""
    check_writable(folder)
    if any(not entry.name.startswith(".") for entry in folder.iterdir()):
        raise FaceplugError(f"{folder} is not empty. The groups need a new or empty folder.")


def group(
    photos: Photos,
    *,
    method: str | None = None,
    settings: Mapping[str, Any] | None = None,
    threshold: float | None = None,
    cropped: bool = False,
    jobs: int | None = None,
) -> Grouping:
    """Sort the faces in some photos by person, as `faceplug group` does. It takes up to 10,000 photos and faces.

    >>> group("holiday/").save("people/")  # doctest: +SKIP

    Args:
        photos: an image, a folder or archive of images, or a list of these.
        method: one whose feature needs no training; by default the best that is installed.
        settings: its options by path, as in `faceplug.compose`.
        threshold: the mean cosine above which two groups are one person, in place of the model's own.
        cropped: each photo is cropped to a face already, so do not look for one.
        jobs: the number of threads; by default one for each core.
    """
    pile = unlabelled(photos)
    _check_count(len(pile.samples), "photos")
    extractor, threshold = pair_model(method, settings or {}, threshold, cropped)

    def usable(sample: Sample) -> list[tuple[GroupedFace, Floats]] | Skipped:
        found = examine(sample, extractor.pipeline, cropped)
        if isinstance(found, Skipped):
            return found
        faces = []
        for face in (face for face, flaw in zip(found.faces, found.flaws, strict=True) if not flaw):
            picture = encoded(cut_out(found.photo, surroundings(face.box, found.photo, _MARGIN), _SIDE), "JPEG")
            faces.append((GroupedFace(sample.name, face.box, picture), extractor.pipeline.framing.frame(face.pixels)))
        return faces or Skipped(sample.name, found.flaws[0] if found.flaws else NOT_A_FACE)

    faces, vectors, skipped = list[GroupedFace](), list[Floats](), list[Skipped]()
    with parallel.jobs(jobs):
        for batch in batched(pile.samples, 64, "Finding faces"):
            outcomes = parallel.map_items(usable, batch, 2)
            skipped += [outcome for outcome in outcomes if isinstance(outcome, Skipped)]
            found = [pair for outcome in outcomes if not isinstance(outcome, Skipped) for pair in outcome]
            faces += [face for face, _ in found]
            _check_count(len(faces), "faces")
            vectors += extractor.batches([frame for _, frame in found])
        if not faces:
            raise nothing_usable(skipped)
        clusters = _clusters(unit_rows(np.concatenate(vectors)), threshold)
    digits = len(str(len(clusters)))
    groups = [Group(f"person-{at:0{digits}}", [faces[one] for one in own]) for at, own in enumerate(clusters, 1)]
    return Grouping(groups, skipped, pile.passed_over, threshold)


def _check_count(count: int, what: str) -> None:
    if count > MAX_FACES:
        raise FaceplugError(f"There are more {what} than the limit of {MAX_FACES} for grouping. Take them in parts.")


def _clusters(vectors: Floats, threshold: float) -> list[list[int]]:
    """Average linkage: one chance likeness cannot chain two people together, as it could with single links."""
    from scipy.cluster.hierarchy import fcluster, linkage

    if len(vectors) == 1:
        return [[0]]
    distances = np.concatenate(
        [(1 - vectors[at + 1 :] @ vector).clip(0) for at, vector in enumerate(vectors)], dtype=float
    )
    clusters: dict[int, list[int]] = {}
    for at, label in enumerate(fcluster(linkage(distances, "average"), 1 - threshold, "distance").tolist()):
        clusters.setdefault(label, []).append(at)
    return sorted(clusters.values(), key=len, reverse=True)
