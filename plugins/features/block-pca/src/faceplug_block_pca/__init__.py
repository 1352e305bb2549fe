"""Shi's doubly weighted block PCA, and the two plainer forms that it is compared with."""

import faceplug
from faceplug import use
from faceplug_block_pca.features import BlockPca, ModularPca, WeightedBlockPca

FACEPLUG_API = 1

_FEATURES: list[type[faceplug.Feature]] = [WeightedBlockPca, BlockPca, ModularPca]


@faceplug.hookimpl
def faceplug_features() -> list[type[faceplug.Feature]]:
    return _FEATURES


@faceplug.hookimpl
def faceplug_methods() -> list[faceplug.Method]:
    return [
        faceplug.Method(
            name=feature.name,
            description=f"The feature {feature.name}, matched by the sum of the blocks' distances.",
            feature=use(feature.name, install="./plugins/features/block-pca"),
            classifier=use("nearest", install="./plugins/classifiers/nearest", metric="block-l2"),
            citations=feature.citations,
        )
        for feature in _FEATURES
    ]
