"""What a coder must do."""

import numpy as np

from faceplug.components.base import Trait
from faceplug.components.coder import Coder
from faceplug.maths import row_norms
from faceplug.maths.dictionary import Dictionary
from faceplug.support.arrays import Floats
from faceplug.testing import toys
from faceplug.testing.contract import (
    Contract,
    require,
    require_array,
    require_close,
    require_repeatable,
    require_rows_independent,
    unchanged,
)

contract = Contract()


def _problem() -> tuple[Floats, Dictionary]:
    return toys.vectors(50, seed=1)[0], Dictionary(*toys.vectors(20))


def _codes(coder: Coder, signals: Floats, dictionary: Dictionary) -> Floats:
    from scipy.sparse import csr_array

    codes = coder.encode(signals, dictionary)
    require(isinstance(codes, csr_array), f"the codes are a {type(codes).__name__}, not a scipy.sparse.csr_array")
    require_array(codes.toarray(), (len(signals), len(dictionary)), "codes")
    return codes.toarray()


@contract
def codes_have_the_right_shape(coder: Coder) -> None:
    """Return a csr_array with a row for each signal and a column for each atom, even for one signal or none."""
    signals, dictionary = _problem()
    for count in (len(signals), 1, 0):
        _codes(coder, signals[:count], dictionary)


@contract
def codes_explain_the_signals(coder: Coder) -> None:
    """codes @ dictionary.atoms must come near the signals; atoms are rows."""
    signals, dictionary = _problem()
    left = row_norms(signals - _codes(coder, signals, dictionary) @ dictionary.atoms).mean()
    require(left < 0.7, f"{left:.0%} of each signal is left unexplained, on signals that are easy to code")


@contract
def inputs_are_left_alone(coder: Coder) -> None:
    """Work on a copy of the signals and of the atoms."""
    signals, dictionary = _problem()
    with unchanged(signals, dictionary.atoms, dictionary.labels, dictionary.gram):
        coder.encode(signals, dictionary)


@contract
def array_layout_does_not_matter(coder: Coder) -> None:
    """Implement solve and leave encode to the base class, which converts the input."""
    signals, dictionary = _problem()
    expected = _codes(coder, signals, dictionary)
    for other in (signals.astype(np.float64), np.asfortranarray(signals), np.repeat(signals, 2, axis=1)[:, ::2]):
        require_close(_codes(coder, other, dictionary), expected, "the codes depend on the input's type or layout")


@contract
def codes_are_repeatable(coder: Coder) -> None:
    """Use no unseeded randomness, and keep nothing between calls."""
    signals, dictionary = _problem()
    require_repeatable(lambda: _codes(coder, signals, dictionary), "codes")


@contract
def signals_are_coded_independently(coder: Coder) -> None:
    """Take no scale, threshold or stopping rule from the batch as a whole."""
    signals, dictionary = _problem()
    signals = signals * np.linspace(0.5, 2, len(signals), dtype=np.float32)[:, None]
    require_rows_independent(lambda rows: _codes(coder, rows, dictionary) @ dictionary.atoms, signals, "fits")


@contract
def a_zero_signal_has_a_zero_code(coder: Coder) -> None:
    """Guard each division by a signal's or residual's norm."""
    signals, dictionary = _problem()
    signals[1] = 0
    require(not _codes(coder, signals, dictionary)[1].any(), "a zero signal has a code that is not zero")


@contract
def gives_what_it_declares(coder: Coder) -> None:
    """Implement solve_weighted for Trait.WEIGHTS, and solve_with_errors for Trait.ERROR_TERM."""
    signals, dictionary = _problem()
    spoiled, weights = signals.copy(), np.ones_like(signals)
    spoiled[:, 0], weights[:, 0] = 5, 0
    if Trait.WEIGHTS in coder.gives:
        clean, ignored = (coder.encode_weighted(rows, dictionary, weights).toarray() for rows in (signals, spoiled))
        require_close(ignored @ dictionary.atoms, clean @ dictionary.atoms, "an entry of weight 0 changes the fit")
    if Trait.ERROR_TERM in coder.gives:
        _, errors = coder.encode_with_errors(spoiled, dictionary)
        require_array(errors, signals.shape, "errors")
        require((errors[:, 0] > 3).all(), "the error term does not take up a spike")


@contract
def degenerate_dictionaries_are_coded(coder: Coder) -> None:
    """Expect duplicate atoms, zero atoms, signals that equal an atom, and fewer atoms than a code may use."""
    atoms, labels = toys.vectors(2)
    repeated = Dictionary(np.vstack([atoms, atoms, 0 * atoms[:1]]), [*labels, *labels, 0])
    for dictionary in (repeated, Dictionary(atoms[:1], [0]), Dictionary(atoms[:, :2], labels)):
        signals = np.vstack([dictionary.atoms[0], toys.vectors(2, seed=1)[0][:, : dictionary.dimension]])
        codes = _codes(coder, signals, dictionary)
        worse = row_norms(signals - codes @ dictionary.atoms) > 1.001 * row_norms(signals)
        require(not worse.any(), f"with {dictionary}, a code fits worse than a zero code")
        require(not codes[:, ~dictionary.atoms.any(axis=1)].any(), "a code uses a zero atom")
