"""The feature `dct-bow`."""

from typing import Literal

import attrs
import numpy as np

import faceplug
from faceplug import Citation, Floats, Images, Ints, Size, State, option, slot, use
from faceplug.parallel import map_rows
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
    coder: faceplug.Coder = slot("coder", use("omp", sparsity=4, spare={"penalty": 1.0}), "Codes each patch.")
    learner: faceplug.Learner = slot("learner", use("ksvd", n_atoms=1024, iterations=8), "Learns the patch dictionary.")

    def fit(self, images: Images, labels: Ints, seed: int) -> State:
        patches = self.sample(images, faceplug.split_seed(seed, "patches"))
        dictionary = self.learner.learn(patches, seed=faceplug.split_seed(seed, "learner"))
        return {"dictionary": dictionary, "bins": len(dictionary) * (2 if self.signs == "split" else 1)}

    def transform(self, state: State, images: Images) -> Floats:
        regions = self.patch_regions(Size(*images.shape[1:]))
        members, bins, dictionary = np.bincount(regions), state["bins"], state["dictionary"]

        def pool(batch: Images) -> Floats:
            codes = self.coder.encode(self.describe(batch), dictionary)
            first_bins = (np.arange(len(batch))[:, None] * len(members) + regions).ravel() * bins
            targets = np.repeat(first_bins, np.diff(codes.indptr)) + codes.indices
            if self.signs == "split":
                targets += (codes.data < 0) * len(dictionary)
            sums = np.bincount(targets, abs(codes.data), len(batch) * len(members) * bins)
            means = sums.reshape(len(batch), len(members), bins) / members[:, None]
            return means.reshape(len(batch), len(members) * bins).astype(np.float32)

        return map_rows(pool, images, self.images_at_once(len(regions)), "Coding patches")
