"""Pictures of what a pipeline learned, for the report."""

from faceplug.arrays import Floats, State
from faceplug.dictionary import Dictionary
from faceplug.pipeline import Extractor

_SHOWN = 48


def learned_atoms(extractor: Extractor, classifier_state: State) -> Floats | None:
    """Some atoms of the rule's dictionary if the feature can draw them, else the first of the feature's own."""
    feature, dictionary = extractor.pipeline.feature, classifier_state.get("dictionary")
    if isinstance(dictionary, Dictionary):
        spaced = dictionary.atoms[:: -(-len(dictionary) // _SHOWN)]
        if (pictures := feature.pictures(extractor.state, spaced, extractor.size)) is not None:
            return pictures
    atoms = feature.atoms(extractor.state, extractor.size)
    return None if atoms is None else atoms[:_SHOWN].copy()
