"""What a learner must do."""

import numpy as np

from faceplug.components.base import Trait
from faceplug.components.learner import Learner
from faceplug.components.state import dump_state, load_state
from faceplug.maths import row_norms
from faceplug.maths.dictionary import Dictionary
from faceplug.support.arrays import Floats, Ints
from faceplug.testing import toys
from faceplug.testing.contract import Contract, require, require_repeatable, unchanged

contract = Contract()


def _learn(learner: Learner, signals: Floats, labels: Ints | None) -> Dictionary:
    dictionary = learner.learn(signals, labels, seed=3)
    require(isinstance(dictionary, Dictionary), f"it returns a {type(dictionary).__name__}, not a faceplug.Dictionary")
    require(
        dictionary.dimension == signals.shape[1],
        f"the atoms have dimension {dictionary.dimension}, but the signals have {signals.shape[1]}",
    )
    return dictionary


@contract
def atoms_suit_the_signals(learner: Learner) -> None:
    """Return Dictionary(atoms) with one atom to a row, learned from the signals."""
    signals, labels = toys.vectors(20)
    dictionary = _learn(learner, signals, labels if Trait.LABELS in learner.needs else None)
    match = abs(signals @ dictionary.atoms.T).max(axis=1).mean()
    require(match > 0.6, f"a signal's best atom has a mean cosine of only {match:.2f} with it")


@contract
def gives_what_it_declares(learner: Learner) -> None:
    """Make `gives` agree with the Dictionary that train returns."""
    signals, labels = toys.vectors(20)
    dictionary = _learn(learner, signals, labels)
    if Trait.LABELLED_ATOMS in learner.gives:
        given = None if dictionary.labels is None else set(dictionary.labels.tolist())
        require(given == set(range(toys.CLASSES)), f"the atoms' labels are {given}, not one or more of each class")
    if Trait.LINEAR_CLASSIFIER in learner.gives:
        shape = None if dictionary.classifier is None else dictionary.classifier.shape
        require(shape == (len(dictionary), toys.CLASSES), f"the classifier's shape is {shape}, not atoms x classes")
    if Trait.WARM_START in learner.gives:
        count = len(learner.learn(signals, labels, start=Dictionary(signals[:7])))
        require(count == 7, f"started from 7 atoms, it returns {count}")


@contract
def inputs_are_left_alone(learner: Learner) -> None:
    """Work on a copy of the signals."""
    signals, labels = toys.vectors(20)
    with unchanged(signals, labels):
        _learn(learner, signals, labels)


@contract
def the_seed_fixes_the_dictionary(learner: Learner) -> None:
    """Draw all randomness from lesson.rng."""
    require_repeatable(lambda: _learn(learner, *toys.vectors(20)).atoms, "atoms")


@contract
def degenerate_signals_are_learned(learner: Learner) -> None:
    """Expect zero signals, repeated signals, and fewer distinct signals than atoms; re-seed dead atoms."""
    signals, labels = toys.vectors(1)
    _learn(learner, signals, labels)
    dictionary = _learn(learner, np.vstack([signals, signals, 0 * signals]), np.tile(labels, 3))
    require((row_norms(dictionary.atoms) > 0).sum() >= toys.CLASSES, "the atoms are zero")


@contract
def the_dictionary_can_be_stored(learner: Learner) -> None:
    """Return a plain faceplug.Dictionary."""
    dictionary = _learn(learner, *toys.vectors(20))
    loaded = load_state(dump_state({"dictionary": dictionary}))["dictionary"]
    for part in ("atoms", "labels", "classifier"):
        require(np.array_equal(getattr(loaded, part), getattr(dictionary, part)), f"storing changes the {part}")
