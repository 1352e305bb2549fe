"""From what a user passes as photos to a list of named images."""

import difflib
import os
import zipfile
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import Any, TypeAlias

import attrs
import numpy as np

from faceplug.data.images import ImageSource, is_one_image, rereadable
from faceplug.data.samples import FaceSet, Sample, Skipped
from faceplug.data.source import File, Source, clean_name, has_archive_suffix
from faceplug.registry.datasets import open_dataset
from faceplug.support.errors import FaceplugError, some

Photos: TypeAlias = ImageSource | Iterable[ImageSource]
"""An image, a folder or archive of images, or a list of these."""


def person_name(name: object) -> str:
    """One spelling for a person."""
    if not (cleaned := clean_name(str(name)).strip()):
        raise FaceplugError("A person's name cannot be empty.")
    return cleaned


def enrolled_name(name: str, people: Collection[str]) -> str:
    if (person := person_name(name)) not in people:
        near = difflib.get_close_matches(person, people, n=3)
        guess = f" Did you mean {' or '.join(map(repr, near))}?" if near else ""
        raise FaceplugError(f"Nobody named {person!r} is enrolled.{guess}")
    return person


def check_spellings(new: Collection[str], enrolled: Collection[str]) -> None:
    """Refuse a new name that differs from another only in its case or its spaces. It would split one person in two."""
    unknown = sorted(set(new).difference(enrolled))
    spellings = {_loosely(name): name for name in enrolled} if unknown else {}
    for name in unknown:
        if (other := spellings.setdefault(_loosely(name), name)) != name:
            raise FaceplugError(
                f"The name {name!r} differs from {other!r} only in its case or spacing. If that is the same person, "
                f"write {other!r}. If not, give one of them a name that is plainly another."
            )


def _loosely(name: str) -> str:
    return " ".join(name.casefold().replace("_", " ").split())


def nothing_usable(skipped: Sequence[Skipped]) -> FaceplugError:
    reasons = some(f"{item.file} ({item.reason})" for item in skipped) or "none were given"
    return FaceplugError(f"No photo can be used: {reasons}.")


def unlabelled(photos: Photos) -> FaceSet:
    """Every image, in the order given, under a name by which the user can find it."""
    samples, passed_over = [], 0
    for number, item in enumerate(_items(photos)):
        if not isinstance(item, str | os.PathLike):
            samples.append(Sample(f"image {number}", rereadable(item), {}))
        elif _is_image(path := Path(item).expanduser()):
            samples.append(Sample(clean_name(str(item)), path, {}))
        elif path.is_file() and not _is_archive(path):
            passed_over += 1
        else:
            source = Source(path)
            samples += [Sample(clean_name(str(path / file.name)), file.content, {}) for file in source.images]
            passed_over += source.entry_count - len(source.images)
    if not samples:
        raise FaceplugError(f"There are no images among the photos given ({passed_over} other entries).")
    return FaceSet(samples, passed_over=passed_over)


def labelled(photos: Photos | Mapping[str, Photos] | FaceSet, name: str | None, options: Mapping[str, Any]) -> FaceSet:
    """Samples that each have a `person`: `name`, their key in a mapping, or what a data set's layout says."""
    if isinstance(photos, FaceSet):
        sets = [photos if name is None else _all_of(name, photos)]
    elif isinstance(photos, Mapping):
        sets = [_all_of(key if name is None else name, unlabelled(value)) for key, value in photos.items()]
    elif name is not None:
        sets = [_all_of(name, unlabelled(photos))]
    else:
        sets = [_laid_out(item, options) for item in _items(photos)]
    samples = [sample for faces in sets for sample in faces.samples]
    nameless = [Skipped(sample.name, "no person is named") for sample in samples if "person" not in sample.attributes]
    return FaceSet(
        [sample for sample in samples if "person" in sample.attributes],
        [*(item for faces in sets for item in faces.skipped), *nameless],
        sum(faces.passed_over for faces in sets),
        synthetic=any(faces.synthetic for faces in sets),
        notes=[note for faces in sets for note in faces.notes],
    )


def _laid_out(item: ImageSource, options: Mapping[str, Any]) -> FaceSet:
    if not isinstance(item, str | os.PathLike) or _is_image(Path(item).expanduser()):
        raise FaceplugError("Single photos need a name: say whose they are with --name.")
    try:
        return open_dataset(item, options)[1]
    except FaceplugError as error:
        if Path(item).expanduser().is_dir() and Source(item).images:
            raise FaceplugError(f"{error} If they all show one person, pass --name.") from error
        raise


def _all_of(name: str, faces: FaceSet) -> FaceSet:
    attributes = {"person": person_name(name)}
    return attrs.evolve(faces, samples=[attrs.evolve(sample, attributes=attributes) for sample in faces.samples])


def _items(photos: Any) -> list[ImageSource]:
    if isinstance(photos, np.ndarray):
        one = photos.ndim < 3 or (photos.ndim == 3 and photos.shape[2] <= 4)
    else:
        one = is_one_image(photos) or not isinstance(photos, Iterable)
    return [photos] if one else list(photos)


def _is_image(path: Path) -> bool:
    return (path.is_file() or (path.is_symlink() and not path.exists())) and File(
        PurePosixPath(path.name), path
    ).is_image()


def _is_archive(path: Path) -> bool:
    return has_archive_suffix(path) or zipfile.is_zipfile(path)
