"""A user's own images: in a folder for each person, or named by a CSV list."""

import faceplug
from faceplug_folder.folder import Folder
from faceplug_folder.listing import CsvList

FACEPLUG_API = 1


@faceplug.hookimpl
def faceplug_datasets() -> list[type[faceplug.Dataset]]:
    return [Folder, CsvList]
