"""The feature `mrh`, from which `dct-bow` descends."""

import warnings

import attrs
import numpy as np
from attrs.validators import ge

import faceplug
from faceplug import Citation, Floats, Images, Ints, Size, State, option
from faceplug_dct_bow.patches import PatchFeature


@attrs.frozen
class Mrh(PatchFeature):
    """Multi-region histograms: each region's mean posterior under a Gaussian mixture of DCT patches."""

    name = "mrh"
    citations = (
        Citation(
            "Sanderson, C. and Lovell, B. C.",
            2009,
            "Multi-region probabilistic histograms for robust and scalable identity inference",
            "Advances in Biometrics",
        ),
    )

    training_patches: int = option(20_000, "How many patches, drawn at random, to learn from.", ge(2))
    n_components: int = option(256, "The number of Gaussians.", ge(1))
    iterations: int = option(15, "Rounds of expectation-maximisation.", ge(1))

    def fit(self, images: Images, labels: Ints, seed: int) -> State:
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.mixture import GaussianMixture

        patches = self.sample(images, faceplug.split_seed(seed, "patches"))
        bins = min(self.n_components, len(patches))
        mixture = GaussianMixture(
            bins,
            covariance_type="diag",
            reg_covar=0.01,
            max_iter=self.iterations,
            init_params="k-means++",
            random_state=seed,
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # the rounds are a budget
            mixture.fit(patches)
        means, precisions = mixture.means_, mixture.precisions_
        # A Gaussian's log density is linear in a patch's values and their squares.
        slopes = np.hstack([means * precisions, -precisions / 2]).T
        offsets = np.log(mixture.weights_) + (np.log(precisions) - means**2 * precisions).sum(axis=1) / 2
        return {"slopes": slopes.astype(np.float32), "offsets": offsets.astype(np.float32), "bins": bins}

    def transform(self, state: State, images: Images) -> Floats:
        shares, bins = self.shares(Size(*images.shape[1:])), state["bins"]

        def pool(batch: Images) -> Floats:
            patches = self.describe(batch)
            logs = np.hstack([patches, patches**2]) @ state["slopes"] + state["offsets"]
            posteriors = np.exp((logs - logs.max(axis=1, keepdims=True)).clip(-60))  # denormals would be slow
            posteriors /= posteriors.sum(axis=1, keepdims=True)
            means = shares.T @ posteriors.reshape(len(batch), len(shares), bins)
            return means.reshape(len(batch), shares.shape[1] * bins)

        return self.pooled(pool, images, self.images_at_once(4 * len(shares)), "Pooling patches")
