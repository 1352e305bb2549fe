"""Face databases whose file names say who and what each image shows."""

import faceplug
from faceplug_named.ck import CohnKanade
from faceplug_named.databases import Ar, Feret, GeorgiaTech, Jaffe, Yale, YaleB

FACEPLUG_API = 1


@faceplug.hookimpl
def faceplug_datasets() -> list[type[faceplug.Dataset]]:
    return [Yale, YaleB, GeorgiaTech, Jaffe, CohnKanade, Ar, Feret]
