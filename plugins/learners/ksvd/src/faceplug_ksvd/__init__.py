"""K-SVD: code the signals, then refit each atom together with its coefficients, and repeat."""

from typing import Literal

import attrs
import numpy as np
from attrs.validators import ge

import faceplug
from faceplug import Citation, Dictionary, Lesson, Trait, option, slot, use
from faceplug.maths import distinct_directions, reseed_unused

FACEPLUG_API = 1

_POWER_STEPS = {"approximate": 1, "exact": 200}


@attrs.frozen
class Ksvd(faceplug.Learner):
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
    gives = frozenset({Trait.WARM_START})

    n_atoms: int = option(256, "The size of the dictionary.", ge(1))
    iterations: int = option(10, "Rounds of coding and updating.", ge(0))
    update: Literal["approximate", "exact"] = option(
        "approximate", "One power step towards each atom's singular vector, or steps until it settles."
    )
    coder: faceplug.Coder = slot("coder", use("omp"), "Codes the signals in each round.", follows_owner=True)

    def train(self, lesson: Lesson) -> Dictionary:
        from faceplug_ksvd.sweep import sweep

        signals = lesson.signals
        dictionary = lesson.start or Dictionary(distinct_directions(signals, self.n_atoms, lesson.rng))
        for _ in faceplug.track(range(self.iterations), "K-SVD", self.iterations):
            codes = self.coder.encode(signals, dictionary)
            atoms, residuals = np.array(dictionary.atoms), signals - codes @ dictionary.atoms
            users = codes.tocsc()
            sweep(atoms, users.indptr, users.indices, users.data, residuals, _POWER_STEPS[self.update])
            reseed_unused(atoms, codes, residuals)
            dictionary = Dictionary(atoms)
        return dictionary


@faceplug.hookimpl
def faceplug_learners() -> list[type[faceplug.Learner]]:
    return [Ksvd]
