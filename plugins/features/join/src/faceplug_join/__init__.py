"""Several features as one, and the method that galleries use by default."""

from typing import Any

import faceplug
from faceplug import use
from faceplug_join.features import Branch, Join

FACEPLUG_API = 1


def _patch_codes(patch: int, regions: str) -> dict[str, Any]:
    return use(
        "dct-bow",
        install="./plugins/features/dct-bow",
        size=None,
        patch=patch,
        step=1,
        regions=regions,
        soft=True,
        mirror=True,
        coder={"sparsity": 2},
        learner={"n_atoms": 256},
    )


@faceplug.hookimpl
def faceplug_features() -> list[type[faceplug.Feature]]:
    return [Join, Branch]


@faceplug.hookimpl
def faceplug_methods() -> list[faceplug.Method]:
    # Fine texture in wide bands outlasts a turn of the head; relit patches in small regions outlast the light.
    plain = _patch_codes(patch=5, regions="8x2")
    relit = use(
        "branch",
        install="./plugins/features/join",
        preprocess=[use("tan-triggs", install="./plugins/preprocessors/lighting")],
        feature=_patch_codes(patch=8, regions="12x4"),
    )
    return [
        faceplug.Method(
            name="fused",
            description="Pooled sparse codes of the plain and the relit face, mirrored, under a ridge rule.",
            feature=use("join", features=[plain, relit], weights=[1, 2], power=0.5),
            classifier=use("ridge", install="./plugins/classifiers/linear", penalty=0.01),
            gallery_default=True,
        )
    ]
