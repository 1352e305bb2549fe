"""What a pipeline learned, for the report: pictures of its atoms, and its learners' objectives."""

from collections.abc import Iterator

from faceplug.maths.dictionary import Dictionary
from faceplug.pipeline.model import Model
from faceplug.support.arrays import Floats

_SHOWN = 48


def learned_atoms(model: Model) -> Floats | None:
    """Some atoms of the rule's dictionary if the feature can draw them, else the first of the feature's own."""
    extractor, feature, dictionary = model.extractor, model.pipeline.feature, model.rule_state.get("dictionary")
    if isinstance(extractor.size, int):
        return None
    if isinstance(dictionary, Dictionary):
        spaced = dictionary.atoms[:: -(-len(dictionary) // _SHOWN)]
        if (pictures := feature.pictures(extractor.state, spaced, extractor.size)) is not None:
            return pictures
    atoms = feature.atoms(extractor.state, extractor.size)
    return None if atoms is None else atoms[:_SHOWN].copy()


def objectives(model: Model) -> dict[str, list[float]]:
    """The objective in each round, for each dictionary whose learner recorded it."""
    found = {}
    for owner, state in (("feature", model.extractor.state), ("rule", model.rule_state)):
        histories = [list(dictionary.objective) for dictionary in _dictionaries(state) if dictionary.objective]
        for number, history in enumerate(histories, 1):
            found[f"the {owner}'s dictionary {number if len(histories) > 1 else ''}".strip()] = history
    return found


def _dictionaries(value: object) -> Iterator[Dictionary]:
    if isinstance(value, Dictionary):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _dictionaries(item)
