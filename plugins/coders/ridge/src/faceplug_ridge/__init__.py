"""Collaborative representation: a code that uses every atom a little."""

import attrs
import numpy as np
from attrs.validators import gt

import faceplug
from faceplug import Codes, Dictionary, Floats, Trait, option
from faceplug.maths import ridge
from faceplug.parallel import products

FACEPLUG_API = 1


@attrs.frozen
class Ridge(faceplug.Coder):
    """Minimises |y - xD|^2 + penalty |x|^2. The codes are dense."""

    name = "ridge"
    needs = frozenset({Trait.DENSE_CODES})

    penalty: float = option(1e-3, "The weight of the code's squared L2 norm.", gt(1e-12))

    def solve(self, signals: Floats, dictionary: Dictionary) -> Codes:
        projection = dictionary.derived(("ridge", self.penalty), lambda: ridge(dictionary.atoms.T, None, self.penalty))
        every_atom = np.tile(np.arange(len(dictionary), dtype=np.int32), (len(signals), 1))
        return faceplug.pack_codes(every_atom, products(signals, projection), len(dictionary))


@faceplug.hookimpl
def faceplug_coders() -> list[type[faceplug.Coder]]:
    return [Ridge]
