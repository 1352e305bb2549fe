"""Collaborative representation: a code that uses every atom a little."""

import attrs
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
        from scipy.sparse import csr_array

        projection = dictionary.derived(("ridge", self.penalty), lambda: ridge(dictionary.atoms.T, None, self.penalty))
        return csr_array(products(signals, projection))


@faceplug.hookimpl
def faceplug_coders() -> list[type[faceplug.Coder]]:
    return [Ridge]
