"""From a task to the samples that it asks for, checked as far as can be without reading an image."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

import attrs

from faceplug.components.corruption import Corruption
from faceplug.components.dataset import Dataset
from faceplug.components.protocol import Protocol
from faceplug.data.samples import FaceSet, Partition, Sample
from faceplug.experiments.axes import Task
from faceplug.experiments.folds import DEFAULT_PROTOCOL, GIVEN, find_protocol
from faceplug.registry.builder import create_from_text
from faceplug.registry.datasets import open_dataset
from faceplug.support.errors import FaceplugError


@attrs.frozen
class InMemory(Dataset):
    """Samples that were handed over from Python."""

    name = "in-memory"


class Column(NamedTuple):
    task: Task
    reader: Dataset
    faces: FaceSet
    protocol: Protocol
    corruption: Corruption | None
    generic: FaceSet | None


class Columns:
    """Opens each data set once, however many tasks use it."""

    def __init__(self) -> None:
        self._opened: dict[str, tuple[Dataset, FaceSet]] = {}

    def of(self, task: Task) -> Column:
        reader, faces = self._open(task.dataset, task.options)
        if task.test is not None:
            if task.protocol not in (None, GIVEN):
                raise FaceplugError(f"A test data set is a split already, so leave out the protocol {task.protocol}.")
            faces = _joined(faces, self._beside(task.test, reader, task)[1])
        text = task.protocol or (GIVEN if GIVEN in faces.protocols else DEFAULT_PROTOCOL)
        protocol = find_protocol(text, faces)
        chosen = protocol.select(faces.where(task.where).limited(task.label, task.min_images, task.max_images))
        corruption = create_from_text("corruption", task.corrupt) if task.corrupt else None
        generic = None if task.generic is None else self._beside(task.generic, reader, task)[1]
        return Column(attrs.evolve(task, protocol=text), reader, chosen, protocol, corruption, generic)

    def _open(self, dataset: str | FaceSet | None, options: Mapping[str, Any]) -> tuple[Dataset, FaceSet]:
        if isinstance(dataset, FaceSet):
            if options:
                raise FaceplugError(f"Samples from Python have no options, such as dataset.{next(iter(options))}.")
            return InMemory(), dataset
        key = json.dumps([dataset, options], default=str)
        if key not in self._opened:
            self._opened[key] = open_dataset(dataset, options)
        return self._opened[key]

    def _beside(self, dataset: str | FaceSet, reader: Dataset, task: Task) -> tuple[Dataset, FaceSet]:
        """A second data set. If it has the first one's layout, it is read with the same options."""
        options = {name: value for name, value in task.options.items() if name != "path"}
        other, faces = self._open(dataset, {})
        return self._open(dataset, options) if options and type(other) is type(reader) else (other, faces)


def _joined(train: FaceSet, test: FaceSet) -> FaceSet:
    def marked(sample: Sample, side: str) -> Sample:
        return attrs.evolve(sample, name=f"{side}/{sample.name}", attributes={**sample.attributes, "side": side})

    return FaceSet(
        [*(marked(sample, "train") for sample in train.samples), *(marked(sample, "test") for sample in test.samples)],
        [*train.skipped, *test.skipped],
        train.passed_over + test.passed_over,
        {GIVEN: Partition("side", ("train",), ("test",))},
        train.synthetic or test.synthetic,
        [*train.notes, *test.notes],
        train.no_pictures or test.no_pictures,
    )
