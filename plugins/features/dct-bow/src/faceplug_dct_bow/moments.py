"""The feature `dct-moments`."""

import attrs
import numpy as np
from attrs.validators import ge, le

import faceplug
from faceplug import Floats, Images, Ints, Size, State, option
from faceplug.maths import unit_rows
from faceplug_dct_bow.patches import PatchFeature

_CONSTANT = 0.3  # beside a patch's unit vector, so that the products hold the mean patch too
_TINY = 1e-9
_FLOOR = 1e-3  # added to an axis's energy, so that whitening does not blow up an empty one


@attrs.frozen
class DctMoments(PatchFeature):
    """Second-order pooling: the mean products of DCT patches' values in each region.

    A product keeps its sign when light from the other side turns a patch into its negative.
    """

    name = "dct-moments"

    training_patches: int = option(20_000, "How many patches, drawn at random, to learn from.", ge(1))
    whitening: float = option(0.5, "How far the patches' principal axes are evened out; 1 is fully.", ge(0), le(1))

    def fit(self, images: Images, labels: Ints, seed: int) -> State:
        patches = self.sample(images, faceplug.split_seed(seed, "patches")).astype(np.float64)
        energies, axes = np.linalg.eigh(patches.T @ patches / len(patches))
        axes *= (energies.clip(0) + _FLOOR) ** (-self.whitening / 2)
        side = len(axes) + 1
        return {"axes": axes.astype(np.float32), "bins": side * (side + 1) // 2}

    def transform(self, state: State, images: Images) -> Floats:
        shares, side = self.shares(Size(*images.shape[1:])), len(state["axes"]) + 1
        used = np.flatnonzero(shares.any(axis=1))  # with `mirror`, little more than half
        regions = [(np.flatnonzero(share), np.sqrt(share[share > 0, None])) for share in shares[used].T]
        rows, columns = np.triu_indices(side)

        def pool(batch: Images) -> Floats:
            spectra = self.describe(batch).reshape(len(batch), len(shares), side - 1)[:, used] @ state["axes"]
            patches = np.full((len(batch), len(used), side), _CONSTANT, np.float32)
            patches[..., :-1] = spectra / (np.sqrt(np.vecdot(spectra, spectra))[..., None] + _TINY)
            weighted = (patches.take(own, axis=1) * roots for own, roots in regions)
            means = np.stack([region.mT @ region for region in weighted], axis=1)
            # All faces share a large diagonal, which would hide how they differ.
            means -= np.einsum("irjj->ir", means)[..., None, None] / side * np.eye(side, dtype=np.float32)
            return means[..., rows, columns].reshape(len(batch), len(regions) * len(rows))

        means = self.pooled(pool, images, self.images_at_once(4 * len(shares)), "Pooling patches")
        # Each region gets the same say, so that one that is covered or in shadow cannot outweigh the rest.
        roots = np.copysign(np.sqrt(abs(means)), means)
        return unit_rows(roots.reshape(-1, len(rows))).reshape(means.shape)
