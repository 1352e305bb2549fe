"""What a dataset must do."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from faceplug.components.dataset import Dataset
from faceplug.data.images import read_image
from faceplug.data.samples import FaceSet
from faceplug.data.source import Source
from faceplug.support.errors import FaceplugError
from faceplug.testing.contract import Contract, require

contract = Contract()


def check_faces(list_faces: Callable[[], FaceSet]) -> None:
    """Check a listing, such as `lambda: dataset.read(Source(path))` for a copy in the dataset's layout."""
    faces, again = list_faces(), list_faces()
    require(isinstance(faces, FaceSet), f"it returns a {type(faces).__name__}, not a faceplug.FaceSet")
    names = [sample.name for sample in faces.samples]
    require(names, "it has no samples")
    require(len(set(names)) == len(names), "two samples have the same name")
    require(names == [sample.name for sample in again.samples], "the samples differ between two listings")
    for sample, twin in zip(faces.samples, again.samples, strict=True):
        require("person" in sample.attributes, f"the sample {sample.name} has no attribute 'person'")
        require(all(isinstance(value, str) for value in sample.attributes.values()), "an attribute is not text")
        require(sample.attributes == twin.attributes, f"the attributes of {sample.name} differ between two listings")
    for sample, twin in list(zip(faces.samples, again.samples, strict=True))[:: len(names) // 20 + 1]:
        require(sample.image is not None or sample.vector is not None, f"{sample.name} has no image and no vector")
        same = sample.image is None or read_image(sample.image).tobytes() == read_image(twin.image).tobytes()
        require(same, f"the pixels of {sample.name} differ between two listings")


@contract
def fetched_faces_are_sound(dataset: Dataset) -> None:
    """Return the same FaceSet each time: uniquely named samples, each with an image and a person as text."""
    fetches, reads = type(dataset).fetch is not Dataset.fetch, type(dataset).read is not Dataset.read
    require(fetches or reads, "it implements neither fetch nor read")
    if fetches and not dataset.downloads:
        check_faces(dataset.fetch)


@contract
def other_folders_are_left_alone(dataset: Dataset) -> None:
    """Recognise only your own layout, and raise FaceplugError when asked to read another."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "notes.txt").write_text("No faces here.")
        require(not dataset.recognises(Source(folder)), "it claims a folder that holds only a text file")
        try:
            require(not dataset.read(Source(folder)).samples, "it finds samples in a folder without images")
        except FaceplugError:
            return
