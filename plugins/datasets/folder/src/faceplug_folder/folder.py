"""A folder for each person."""

from typing import Literal

import attrs

import faceplug
from faceplug import FaceplugError, FaceSet, File, Partition, Sample, Skipped, Source, option

SIDES = {
    **dict.fromkeys(("train", "training", "gallery"), "train"),
    **dict.fromkeys(("test", "testing", "probe", "probes"), "test"),
    **dict.fromkeys(("val", "valid", "validation"), "validation"),
}


@attrs.frozen
class Folder(faceplug.Dataset):
    """A folder for each person, or a zip or tar of them."""

    name = "folder"
    priority = -1

    person: Literal["outer", "inner"] | None = option(None, "Where folders are nested, which one names the person.")

    @classmethod
    def recognises(cls, source: Source) -> bool:
        return bool(source.images)

    def read(self, source: Source) -> FaceSet:
        depth = _wrapping(source.images)
        sides = {_side(file, depth) for file in source.images if len(file.name.parts) > depth + 2}
        if self.person is None and None not in sides and {"train", "test"} <= sides:
            return _read_split(source, depth)
        inside = [file for file in source.images if len(file.name.parts) > depth + 1]
        if not inside:
            raise FaceplugError(
                f"The {len(source.images)} images in {source.path} are not in folders, so they are at most one "
                "person's. Put each person's images in a folder, or pass a CSV list of path,label."
            )
        nested = [file for file in inside if len(file.name.parts) > depth + 2]
        if self.person is None and 2 * len(nested) > len(inside):
            example = nested[0].name
            raise FaceplugError(
                f"In {example}, the person could be {example.parts[depth]} or {example.parent.name}. "
                "Say which with --set dataset.person=outer or --set dataset.person=inner."
            )
        level = -2 if self.person == "inner" else depth
        return FaceSet(
            [Sample(str(file.name), file.content, {"person": file.name.parts[level]}) for file in inside],
            [
                Skipped(str(file.name), "not in a person's folder")
                for file in source.images
                if len(file.name.parts) <= depth + 1
            ],
            passed_over=source.entry_count - len(source.images),
        )


def _side(file: File, depth: int) -> str | None:
    return SIDES.get(file.name.parts[depth].casefold())


def _read_split(source: Source, depth: int) -> FaceSet:
    """train/PERSON/... beside test/PERSON/..., which is the data's own split."""
    samples, skipped = [], []
    for file in source.images:
        if len(file.name.parts) > depth + 2:
            attributes = {"person": file.name.parts[depth + 1], "split": str(_side(file, depth))}
            samples.append(Sample(str(file.name), file.content, attributes))
        else:
            skipped.append(Skipped(str(file.name), "not in a person's folder"))
    given = Partition("split", train=("train",), test=("test",))
    return FaceSet(samples, skipped, source.entry_count - len(source.images), {"given": given})


def _wrapping(images: list[File]) -> int:
    """How many folders merely wrap the people's folders."""
    depth = 0
    while True:
        below = [file.name.parts for file in images if len(file.name.parts) > depth + 1]
        if len({parts[depth] for parts in below}) != 1 or all(len(parts) == depth + 2 for parts in below):
            return depth
        depth += 1
