"""The feature `dct-bow`."""

from typing import Literal

import attrs
import numpy as np

import faceplug
from faceplug import Citation, Floats, Images, Ints, Size, State, option, slot, use
from faceplug_dct_bow.patches import PatchFeature


@attrs.frozen
class DctBow(PatchFeature):
    """Sparse codes of overlapping DCT patches, averaged in each region."""

    name = "dct-bow"
    citations = (
        Citation(
            "Wang, Guang-liang and Guo, He-fei",
            2015,
            "Face recognition based on DCT and sparse representation",
            "Modern Electronics Technique",
        ),
    )

    signs: Literal["absolute", "split"] = option("absolute", "Pool magnitudes, or positive and negative values apart.")
    coder: faceplug.Coder = slot(
        "coder", use("omp", install="./plugins/coders/omp", sparsity=4, spare={"penalty": 1.0}), "Codes each patch."
    )
    learner: faceplug.Learner = slot(
        "learner",
        use("ksvd", install="./plugins/learners/ksvd", n_atoms=1024, iterations=8),
        "Learns the patch dictionary.",
    )

    def fit(self, images: Images, labels: Ints, seed: int) -> State:
        patches = self.sample(images, faceplug.split_seed(seed, "patches"))
        dictionary = self.learner.learn(patches, seed=faceplug.split_seed(seed, "learner"))
        return {"dictionary": dictionary, "bins": len(dictionary) * (2 if self.signs == "split" else 1)}

    def transform(self, state: State, images: Images) -> Floats:
        from scipy.sparse import csc_array

        shares, bins, dictionary = self.shares(Size(*images.shape[1:])), state["bins"], state["dictionary"]
        patches, regions = shares.shape

        def pool(batch: Images) -> Floats:
            codes, count = self.coder.encode(self.describe(batch), dictionary), len(batch)
            # Each image gets bins of its own, so that one product pools the whole batch.
            targets = np.repeat(np.arange(count) * bins, np.diff(codes.indptr[::patches])) + codes.indices
            if self.signs == "split":
                targets += (codes.data < 0) * len(dictionary)
            spread = csc_array((abs(codes.data), targets, codes.indptr), shape=(count * bins, count * patches))
            means = (spread @ np.tile(shares, (count, 1))).reshape(count, bins, regions)
            # Flat patches do not count: a mostly black image would get a short vector, which is near every other.
            coded = np.diff(codes.indptr).reshape(count, patches).astype(bool).sum(axis=1)
            means *= (patches / coded.clip(1))[:, None, None]
            return means.mT.reshape(count, regions * bins).astype(np.float32)

        return self.pooled(pool, images, self.images_at_once(patches), "Coding patches")

    def atoms(self, state: State, size: Size) -> Images:
        spectra = np.pad(state["dictionary"].atoms, ((0, 0), (1, 0))).reshape(-1, self.frequencies, self.frequencies)
        return self.cosines.T @ spectra @ self.cosines
