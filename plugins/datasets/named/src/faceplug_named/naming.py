"""Reading a database by its naming scheme."""

import re
from abc import abstractmethod
from typing import ClassVar

import attrs

import faceplug
from faceplug import FaceplugError, FaceSet, File, Partition, Sample, Skipped, Source

SUFFIX = r"\.(?:jpe?g|png|p[gp]m|gif|bmp|tiff?|webp)"


@attrs.frozen
class Named(faceplug.Dataset):
    """A database whose samples are the files with names that match `pattern`, in any folders."""

    priority = 1

    pattern: ClassVar[str]
    example: ClassVar[str]
    extras: ClassVar[str] = "(?!)"
    """Images that the database ships but that are not samples."""
    protocols: ClassVar[dict[str, Partition]] = {}

    @abstractmethod
    def attributes(self, name: re.Match[str]) -> dict[str, str]:
        """What a file's name says."""

    @classmethod
    def matches(cls, source: Source) -> dict[File, re.Match[str]]:
        pattern = re.compile(cls.pattern, re.IGNORECASE)
        return {file: match for file in source.files if (match := pattern.fullmatch(file.name.name))}

    @classmethod
    def recognises(cls, source: Source) -> bool:
        matches = cls.matches(source)
        return bool(matches) and 2 * len(matches) > len(source.images)

    def read(self, source: Source) -> FaceSet:
        matches = self.matches(source)
        if not matches:
            raise FaceplugError(f"No file in {source.path} is named as in {self.name}, such as {self.example}.")
        samples = self.samples(_largest_copies(matches), source)
        strays = [
            Skipped(str(file.name), f"not named as in {self.name}, such as {self.example}")
            for file in source.images
            if file not in matches and not re.fullmatch(self.extras, file.name.name, re.IGNORECASE)
        ]
        return FaceSet(samples, strays, source.entry_count - len(samples) - len(strays), self.protocols)

    def samples(self, matches: dict[File, re.Match[str]], source: Source) -> list[Sample]:
        return [Sample(str(file.name), file.content, self.attributes(match)) for file, match in matches.items()]


def _largest_copies(matches: dict[File, re.Match[str]]) -> dict[File, re.Match[str]]:
    """A name stands for one photo. Colour FERET ships each in three sizes, and copies must not both train and test."""
    copies: dict[str, list[File]] = {}
    for file in matches:
        copies.setdefault(re.sub(f"{SUFFIX}$", "", file.name.name.lower()), []).append(file)
    largest = [
        max(files, key=lambda file: len(file.read())) if len(files) > 1 else files[0] for files in copies.values()
    ]
    return {file: matches[file] for file in largest}
