"""Choosing the reader for `--dataset`, by its name or by the layout of a path."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs

from faceplug.components.dataset import Dataset
from faceplug.data.images import has_image_suffix
from faceplug.data.samples import FaceSet
from faceplug.data.source import Source
from faceplug.registry.builder import Builder
from faceplug.registry.entries import installed
from faceplug.support.errors import FaceplugError, NotADatasetError, unknown


def open_dataset(
    dataset: str | os.PathLike[str] | None = None, options: Mapping[str, Any] | None = None
) -> tuple[Dataset, FaceSet]:
    """List a data set's samples, and return them with the component that read them.

    Args:
        dataset: an existing path, whose layout is recognised; else a data set's name; None for the default.
        options: the data set's options. With a name, `path` reads that path in the named layout.
            `encoding` is the code page of the names in an old zip file.
    """
    settings, registry = dict(options or {}), installed()
    encoding = settings.get("encoding")
    source = Source(settings.pop("path"), encoding) if "path" in settings else None
    if dataset is None:
        cls = recognise(source) if source else registry.default("dataset", "--dataset")
    elif not source and dataset and Path(dataset).expanduser().exists():
        cls = recognise(source := Source(dataset, encoding))
    elif str(dataset) in registry.names("dataset"):
        cls = registry.get("dataset", str(dataset))
    else:
        raise unknown("data set or path", str(dataset), registry.names("dataset"))
    if "encoding" not in attrs.fields_dict(cls):
        settings.pop("encoding", None)
    reader: Dataset = Builder().build(cls, {}, settings, "dataset")
    if source is None:
        return reader, reader.fetch()
    faces = reader.read(source)
    return reader, attrs.evolve(faces, notes=[*source.notes, *faces.notes])


def recognise(source: Source) -> type[Dataset]:
    """The installed data set whose layout `source` has."""
    layouts: list[type[Dataset]] = installed().working("dataset")
    for layout in sorted(layouts, key=lambda layout: -layout.priority):
        if layout.recognises(source):
            return layout
    for name in (file.name for file in source.files):
        if name.suffix.lower() in (".bz2", ".gz", ".xz", ".z") and has_image_suffix(name.stem):
            raise FaceplugError(f"The images in {source.path} are compressed, as {name} is. Unpack them first.")
    if not source.images:
        raise NotADatasetError(f"There are no images in {source.path} ({source.entry_count} other entries).")
    names = ", ".join(layout.name for layout in layouts) or "none"
    raise NotADatasetError(f"No installed data set recognises the layout of {source.path}. Installed: {names}.")
