"""Pictures of what a pipeline learned, for the report."""

from faceplug.maths.dictionary import Dictionary
from faceplug.pipeline.model import Model
from faceplug.support.arrays import Floats

_SHOWN = 48


def learned_atoms(model: Model) -> Floats | None:
    """Some atoms of the rule's dictionary if the feature can draw them, else the first of the feature's own."""
    extractor, feature, dictionary = model.extractor, model.pipeline.feature, model.rule_state.get("dictionary")
    if isinstance(dictionary, Dictionary):
        spaced = dictionary.atoms[:: -(-len(dictionary) // _SHOWN)]
        if (pictures := feature.pictures(extractor.state, spaced, extractor.size)) is not None:
            return pictures
    atoms = feature.atoms(extractor.state, extractor.size)
    return None if atoms is None else atoms[:_SHOWN].copy()
