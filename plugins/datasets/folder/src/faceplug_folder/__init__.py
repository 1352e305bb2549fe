"""A user's own images: in a folder for each person, or named by a CSV list; and lists of their pairs."""

import faceplug
from faceplug_folder.folder import Folder
from faceplug_folder.listing import CsvList
from faceplug_folder.pairs import PairsProtocol

FACEPLUG_API = 1


@faceplug.hookimpl
def faceplug_datasets() -> list[type[faceplug.Dataset]]:
    return [Folder, CsvList]


@faceplug.hookimpl
def faceplug_protocols() -> list[type[faceplug.Protocol]]:
    return [PairsProtocol]
