"""Learners that alternate between coding the signals and refitting the atoms."""

from abc import abstractmethod
from typing import Literal

import attrs
import numpy as np
from attrs.validators import ge

import faceplug
from faceplug import Citation, Codes, Dictionary, Floats, Lesson, Trait, option, slot, use
from faceplug.maths import distinct_directions, positive_part, refit_atoms, reseed_unused

FACEPLUG_API = 1

_POWER_STEPS = {"approximate": 1, "exact": 200}
_POSITIVE_PASSES = 10


@attrs.frozen
class Alternation(faceplug.Learner):
    """Codes the signals and updates the atoms in turn."""

    gives = frozenset({Trait.WARM_START})

    n_atoms: int = option(256, "The size of the dictionary.", ge(1))
    iterations: int = option(10, "Rounds of coding and updating.", ge(0))
    positive: bool = option(False, "Allow no negative entry in an atom.")
    coder: faceplug.Coder = slot(
        "coder", use("omp", install="./plugins/coders/omp"), "Codes the signals in each round.", follows_owner=True
    )

    def train(self, lesson: Lesson) -> Dictionary:
        signals = lesson.signals
        dictionary = lesson.start or Dictionary(distinct_directions(signals, self.n_atoms, lesson.rng))
        dictionary = Dictionary(positive_part(dictionary.atoms)) if self.positive else dictionary
        for _ in faceplug.track(range(self.iterations), self.name, self.iterations):
            codes = self.coder.encode(signals, dictionary)
            atoms, residuals = self.updated(signals, codes, dictionary.atoms)
            lesson.objective.append(np.vdot(residuals, residuals) / len(signals))
            reseed_unused(atoms, codes, residuals)
            dictionary = Dictionary(positive_part(atoms) if self.positive else atoms)
        return dictionary

    @abstractmethod
    def updated(self, signals: Floats, codes: Codes, atoms: Floats) -> tuple[Floats, Floats]:
        """New atoms for these codes, and the residuals that they leave."""


@attrs.frozen
class Ksvd(Alternation):
    """K-SVD: each atom becomes the best rank-one fit to what the others leave unexplained."""

    name = "ksvd"
    citations = (
        Citation(
            "Aharon, M. and Elad, M. and Bruckstein, A.",
            2006,
            "K-SVD: an algorithm for designing overcomplete dictionaries for sparse representation",
            "IEEE Transactions on Signal Processing",
        ),
    )

    update: Literal["approximate", "exact"] = option(
        "approximate", "One power step towards each atom's singular vector, or steps until it settles."
    )

    def updated(self, signals: Floats, codes: Codes, atoms: Floats) -> tuple[Floats, Floats]:
        from faceplug_ksvd.sweep import sweep

        return sweep(signals, codes, atoms, _POWER_STEPS[self.update], self.positive)


@attrs.frozen
class Mod(Alternation):
    """The method of optimal directions: all atoms at once by least squares."""

    name = "mod"
    citations = (
        Citation(
            "Engan, K. and Aase, S. O. and Husøy, J. H.",
            1999,
            "Method of optimal directions for frame design",
            "IEEE ICASSP",
        ),
    )

    def updated(self, signals: Floats, codes: Codes, atoms: Floats) -> tuple[Floats, Floats]:
        precise = codes.astype(np.float64)
        usage = (precise.T @ precise).toarray()
        if self.positive:  # there is no closed form, so the atoms move one at a time
            atoms, pull = atoms.copy(), precise.T @ signals
            for _ in range(_POSITIVE_PASSES):
                refit_atoms(atoms, usage, pull, positive=True)
            return atoms, signals - codes @ atoms
        # Solving for the change, with a trace of damping, leaves alone what the codes do not determine.
        usage.flat[:: len(usage) + 1] += 1e-8 * usage.diagonal().max() or 1
        atoms = (atoms + np.linalg.solve(usage, precise.T @ (signals - codes @ atoms))).astype(np.float32)
        return atoms, signals - codes @ atoms


@faceplug.hookimpl
def faceplug_learners() -> list[type[faceplug.Learner]]:
    return [Ksvd, Mod]
