"""Choosing the reader for `--dataset`, by its name or by the layout of a path."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from faceplug.components.dataset import Dataset
from faceplug.data.samples import FaceSet
from faceplug.data.source import Source
from faceplug.registry.builder import Builder
from faceplug.registry.entries import installed
from faceplug.support.errors import FaceplugError, unknown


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
