"""Block pursuit: a block is a class, and whole blocks are chosen."""

from typing import Literal

import attrs
import numpy as np
from attrs.validators import ge, gt, le, lt
from numpy.typing import NDArray

import faceplug
from faceplug import Citation, Codes, Dictionary, Floats, Ints, Trait, option
from faceplug.maths import principal_axes, row_norms, unit_rows
from faceplug.parallel import map_chunks

Flags = NDArray[np.bool_]

_VALUES_AT_ONCE = 2**18  # of gathered atoms, so that they stay in the cache


@attrs.frozen
class Bomp(faceplug.Coder):
    """Block OMP: take the class that best matches the residual, and refit on all chosen atoms."""

    name = "bomp"
    citations = (
        Citation(
            "Eldar, Y. C. and Kuppinger, P. and Bölcskei, H.",
            2010,
            "Block-sparse signals: uncertainty relations and efficient recovery",
            "IEEE Transactions on Signal Processing",
        ),
    )
    needs = frozenset({Trait.LABELLED_ATOMS})

    blocks: int = option(3, "The most classes in a code.", ge(1))
    choice: Literal["whitened", "plain"] = option(
        "whitened", "Match a block after whitening it, or by |D_k r| as the paper does, which fails at low dimension."
    )
    ridge: float = option(1e-3, "Regularises the whitening and the refit.", gt(0))
    tolerance: float = option(1e-3, "Stop once the residual's norm is this share of the signal's.", ge(0), lt(1))

    def admitted(self, coherences: Floats) -> Flags:
        """Which atoms may join a code, given each one's |cosine| with the signal."""
        return np.ones(coherences.shape, bool)

    def solve(self, signals: Floats, dictionary: Dictionary) -> Codes:
        members = dictionary.derived("blocks", lambda: _members(dictionary.atom_classes))
        filters = dictionary.derived((self.choice, self.ridge), lambda: self._filters(dictionary, members))
        slots = min(self.blocks, len(members)) * members.shape[1]
        atoms, values = np.zeros((len(signals), slots), np.int32), np.zeros((len(signals), slots), np.float32)

        def work(rows: slice) -> None:
            self._pursue(unit_rows(signals[rows]), dictionary, members, filters, atoms[rows], values[rows])
            values[rows] *= row_norms(signals[rows])[:, None]

        map_chunks(work, len(signals), 64, "Block OMP")
        return faceplug.pack_codes(atoms, values, len(dictionary))

    def _filters(self, dictionary: Dictionary, members: Ints) -> Floats:
        """Rows F_k for each block such that |F_k r| is its match: |(D_k D_k' + ridge I)^(-1/2) D_k r|, or |D_k r|."""
        if self.choice == "plain":
            return dictionary.atoms
        filters = np.zeros_like(dictionary.atoms)
        for block in members:
            own = block[block >= 0]
            values, axes = principal_axes(dictionary.atoms[own])
            filters[own[: len(axes)]] = axes * (values / np.sqrt(values**2 + self.ridge))[:, None]
        return filters

    def _pursue(
        self, signals: Floats, dictionary: Dictionary, members: Ints, filters: Floats, atoms: Ints, values: Floats
    ) -> None:
        """Fill `atoms` and `values` for unit signals."""
        coherences = abs(signals @ dictionary.atoms.T)
        admitted, width = self.admitted(coherences), members.shape[1]
        used = np.zeros(atoms.shape, bool)
        unused, residuals, each = np.ones((len(signals), len(members)), bool), signals.copy(), np.arange(len(signals))
        for end in range(width, atoms.shape[1] + 1, width):
            going = row_norms(residuals) > self.tolerance
            matches = ((residuals @ filters.T)[:, members] ** 2 * (members >= 0)).sum(axis=2)
            best = np.where(unused, matches, -1).argmax(axis=1)
            unused[each, best] = False
            block = members[best]
            kept = admitted[each[:, None], block] & (block >= 0)
            kept[each, np.where(block >= 0, coherences[each[:, None], block], -1).argmax(axis=1)] = True
            atoms[:, end - width : end] = block.clip(0)
            used[:, end - width : end] = kept & going[:, None]
            few = max(1, _VALUES_AT_ONCE // (end * dictionary.dimension))
            for rows in np.split(each, range(few, len(each), few)):
                values[rows], residuals[rows] = _refit(signals[rows], dictionary, atoms[rows], used[rows], self.ridge)


@attrs.frozen
class ImprovedBomp(Bomp):
    """Improved block OMP: of a chosen class, keep only the atoms that are coherent with the signal."""

    name = "ibomp"
    citations = (
        Citation(
            "Yin, Aihan and Jiang, Huiming and Zhu, Ming",
            2014,
            "Application of improved BOMP algorithm in face recognition",
            "Computer Engineering and Applications",
        ),
    )

    threshold: float | None = option(
        None, "The least |cosine| with the signal; none means its mean over all atoms, and 0 gives BOMP.", ge(0), le(1)
    )

    def admitted(self, coherences: Floats) -> Flags:
        return coherences >= (coherences.mean(axis=1, keepdims=True) if self.threshold is None else self.threshold)


def _members(labels: Ints) -> Ints:
    """Each class's atoms in a row, padded with -1."""
    _, classes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    members = np.full((len(sizes), sizes.max()), -1)
    members[np.arange(sizes.max()) < sizes[:, None]] = np.argsort(classes, kind="stable")
    return members


def _refit(signals: Floats, dictionary: Dictionary, atoms: Ints, used: Flags, ridge: float) -> tuple[Floats, Floats]:
    """Each signal's ridge regression on its used atoms, through the smaller Gram matrix: the values and residuals."""

    def solved(gram: Floats, right: Floats) -> Floats:
        return np.linalg.solve(gram + ridge * np.eye(gram.shape[1]), right).astype(np.float32)

    # The used slots come first, and zero atoms pad the signals that have fewer.
    slots = np.arange(len(atoms))[:, None], np.argsort(~used, kind="stable")[:, : used.sum(axis=1).max()]
    chosen, columns, values = dictionary.atoms[atoms[slots]], signals[..., None], np.zeros(atoms.shape, np.float32)
    chosen[~used[slots]] = 0
    if chosen.shape[1] <= chosen.shape[2]:
        weights = solved(chosen @ chosen.mT, chosen @ columns)
    else:
        weights = chosen @ solved(chosen.mT @ chosen, columns)
    values[slots] = weights[..., 0]
    return values, signals - (weights.mT @ chosen)[:, 0]
