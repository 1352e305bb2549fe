"""Pictures of what a pipeline learned, for the report."""

import numpy as np

from faceplug.arrays import Floats, State
from faceplug.dictionary import Dictionary
from faceplug.pipeline import Extractor

_SHOWN = 48


def learned_atoms(extractor: Extractor, classifier_state: State) -> Floats | None:
    """Evenly spaced atoms of the rule's dictionary, if they are images."""
    dictionary = classifier_state.get("dictionary")
    if not isinstance(dictionary, Dictionary) or dictionary.dimension != np.prod(extractor.size):
        return None
    return dictionary.atoms[:: -(-len(dictionary) // _SHOWN)].reshape(-1, *extractor.size)
