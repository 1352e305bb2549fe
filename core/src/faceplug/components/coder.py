"""Coders: signals and a dictionary to sparse codes."""

from abc import abstractmethod

import attrs
from numpy.typing import ArrayLike

from faceplug.arrays import Codes, Floats, as_matrix
from faceplug.components.base import Component, Trait
from faceplug.dictionary import Dictionary
from faceplug.errors import FaceplugError


@attrs.frozen
class Coder(Component):
    """Writes each signal as a combination of few atoms. Subclasses implement `solve`.

    A coder never rescales its signals. A limit on a code's size that is above the number of atoms
    or the dimension means the smaller of the two.
    """

    kind = "coder"

    def encode(self, signals: ArrayLike, dictionary: Dictionary) -> Codes:
        """Codes (signals x atoms) such that `codes @ dictionary.atoms` is near `signals`."""
        return self.solve(self._checked(signals, dictionary), dictionary)

    @abstractmethod
    def solve(self, signals: Floats, dictionary: Dictionary) -> Codes:
        """As `encode`, for signals that are finite, read-only float32 of the right dimension."""

    def _checked(self, signals: ArrayLike, dictionary: Dictionary) -> Floats:
        if not isinstance(dictionary, Dictionary):
            raise FaceplugError("Pass the atoms as faceplug.Dictionary(atoms).")
        if Trait.LABELLED_ATOMS in self.needs and dictionary.labels is None:
            raise FaceplugError(f"The coder {self.name} needs labelled atoms: Dictionary(atoms, labels).")
        matrix = as_matrix(signals, "signals")
        if matrix.shape[1] != dictionary.dimension:
            raise FaceplugError(
                f"The signals have dimension {matrix.shape[1]}, but the atoms have {dictionary.dimension}."
            )
        return matrix
