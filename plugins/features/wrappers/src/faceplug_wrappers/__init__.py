"""Features that map the vectors of any other feature."""

import faceplug
from faceplug_wrappers.nystrom import Nystrom
from faceplug_wrappers.whiten import Whiten

FACEPLUG_API = 1


@faceplug.hookimpl
def faceplug_features() -> list[type[faceplug.Feature]]:
    return [Nystrom, Whiten]
