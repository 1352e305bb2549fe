"""What a decision rule must do."""

import numpy as np

from faceplug.components.classifier import Classifier, Decision, References
from faceplug.components.state import dump_state, load_state
from faceplug.support.arrays import Floats, Ints, State
from faceplug.testing import toys
from faceplug.testing.contract import (
    Contract,
    require,
    require_array,
    require_repeatable,
    require_rows_independent,
    unchanged,
)

contract = Contract()


def _fit(classifier: Classifier, vectors: Floats, labels: Ints) -> State:
    return classifier.fit(References(vectors, labels, toys.PARTS), 3)


def _scores(classifier: Classifier, state: State, probes: Floats) -> Floats:
    decision = classifier.decide(state, probes)
    require(isinstance(decision, Decision), f"it returns a {type(decision).__name__}, not faceplug.Decision(scores)")
    require_array(decision.scores, (len(probes), toys.CLASSES), "scores")
    for name, values in decision.measures.items():
        require_array(values, (len(probes),), f"values of {name}")
    return decision.scores


def _probes() -> Floats:
    return toys.vectors(10, seed=1)[0]


@contract
def scores_have_the_right_shape(classifier: Classifier) -> None:
    """Return a score for each probe and class, even for one probe or none."""
    state = _fit(classifier, *toys.vectors(10))
    for count in (30, 1, 0):
        _scores(classifier, state, _probes()[:count])


@contract
def the_right_class_scores_highest(classifier: Classifier) -> None:
    """Higher must be better, so negate a distance; column c belongs to class number c."""
    probes, truth = toys.vectors(10, seed=1)
    right = np.mean(_scores(classifier, _fit(classifier, *toys.vectors(10)), probes).argmax(axis=1) == truth)
    require(right >= 0.9, f"the highest score names the right class for {right:.0%} of easy probes")


@contract
def inputs_are_left_alone(classifier: Classifier) -> None:
    """Work on a copy of the vectors."""
    (vectors, labels), probes = toys.vectors(10), _probes()
    vectors, probes = 2 * vectors, 2 * probes
    with unchanged(vectors, labels, probes):
        classifier.decide(_fit(classifier, vectors, labels), probes)


@contract
def the_seed_fixes_the_scores(classifier: Classifier) -> None:
    """Draw all randomness from the seed, in fit."""
    require_repeatable(lambda: _scores(classifier, _fit(classifier, *toys.vectors(10)), _probes()), "scores")


@contract
def probes_are_scored_independently(classifier: Classifier) -> None:
    """Take no mean or scale from the batch of probes."""
    state = _fit(classifier, *toys.vectors(10))
    require_rows_independent(lambda rows: _scores(classifier, state, rows), _probes(), "scores", share=0.01)


@contract
def degenerate_vectors_are_scored(classifier: Classifier) -> None:
    """Expect one reference for each class, duplicates, zero vectors, and probes that equal a reference."""
    vectors, labels = toys.vectors(1)
    crowded = np.vstack([vectors, vectors, 0 * vectors[:1]])
    _scores(classifier, _fit(classifier, vectors, labels), crowded)
    _scores(classifier, _fit(classifier, crowded, np.array([*labels, *labels, 0])), crowded)


@contract
def the_state_can_be_stored(classifier: Classifier) -> None:
    """Return arrays and plain values from fit, and keep nothing elsewhere."""
    state = _fit(classifier, *toys.vectors(10))
    again = _scores(classifier, load_state(dump_state(state)), _probes())
    require(
        np.allclose(again, _scores(classifier, state, _probes()), atol=1e-5), "the scores change after save and load"
    )
