"""What may be wrong in a gallery."""

from collections.abc import Sequence

import attrs
import numpy as np

from faceplug.data.frames import Framing
from faceplug.data.geometry import Size
from faceplug.data.images import read_image
from faceplug.gallery.contents import Entry, Photo, Settings, summarise
from faceplug.gallery.fitting import Fitting
from faceplug.gallery.selfcheck import Suspect, check, same_people
from faceplug.maths import unit_rows
from faceplug.parallel import map_chunks
from faceplug.pipeline.pipeline import Pipeline

ENOUGH_PHOTOS = 3
_SAME = 0.999  # the correlation of two thumbnails: a copy that was saved again reaches it, the next shot does not


@attrs.frozen
class Audit:
    """What may be wrong in a gallery.

    Attributes:
        duplicates: groups of photos that show the same picture.
        wrong_labels: photos that are taken for someone else when they are left out, the most probable first.
        same_people: pairs of names that seem to be one person.
        too_few_photos: the people who have too few, with the number.
        damaged: photos that the file no longer holds whole. The next change drops them.
    """

    duplicates: Sequence[Sequence[Photo]]
    wrong_labels: Sequence[Suspect]
    same_people: Sequence[tuple[str, str]]
    too_few_photos: dict[str, int]
    damaged: Sequence[Photo]


def audit(pipeline: Pipeline, settings: Settings, crops: dict[Entry, bytes], damaged: Sequence[Photo]) -> Audit:
    entries, misses, twins = list(crops), list[Suspect](), list[tuple[str, str]]()
    people = summarise(settings, entries).people
    if len(people) > 1:
        _, suspects, misses = check(Fitting(pipeline, settings.seed, entries, crops.__getitem__))
        twins = same_people(suspects, entries)
    duplicates = [[entries[at].photo for at in group] for group in _duplicates(list(crops.values()))]
    few = {name: len(files) for name, files in people.items() if len(files) < ENOUGH_PHOTOS}
    return Audit(duplicates, misses, twins, few, damaged)


def _duplicates(crops: Sequence[bytes]) -> list[list[int]]:
    if not crops:
        return []
    framing = Framing(Size(24, 24), colour=False)
    thumbnails = np.array([framing.frame(read_image(crop)).ravel() for crop in crops])
    thumbnails = unit_rows(thumbnails - thumbnails.mean(axis=1, keepdims=True))
    firsts = map_chunks(lambda rows: (thumbnails[rows] @ thumbnails.T > _SAME).argmax(axis=1), len(crops), 256)
    groups: dict[int, list[int]] = {}
    for at, first in enumerate(np.concatenate(firsts).tolist()):
        if first != at:
            groups.setdefault(first, [first]).append(at)
    return list(groups.values())
