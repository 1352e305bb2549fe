"""Several features as one, and the method that galleries use by default."""

from typing import Any

import faceplug
from faceplug import use
from faceplug_join.features import Branch, Join

FACEPLUG_API = 1


def _relit(feature: dict[str, Any], **lighting: Any) -> dict[str, Any]:
    relight = use("tan-triggs", install="./plugins/preprocessors/lighting", **lighting)
    return use("branch", install="./plugins/features/join", preprocess=[relight], feature=feature)


@faceplug.hookimpl
def faceplug_features() -> list[type[faceplug.Feature]]:
    return [Join, Branch]


@faceplug.hookimpl
def faceplug_methods() -> list[faceplug.Method]:
    # Gradients that find their own place outlast a turn of the head; fine texture in small regions outlasts the light.
    gradients = use("fisher-vector", install="./plugins/features/fisher", size=None)
    texture = use(
        "dct-moments",
        install="./plugins/features/dct-bow",
        size=None,
        patch=12,
        frequencies=5,
        regions="14x6",
        soft=True,
        mirror=True,
    )
    members = [
        _relit(gradients, inner_sigma=0, outer_sigma=4),
        _relit(texture, inner_sigma=0.7, outer_sigma=1.4, tau=2),
    ]
    return [
        faceplug.Method(
            name="fused",
            description="A Fisher vector of gradients and the moments of fine texture, under a balanced ridge rule.",
            feature=use("join", size="112x112", features=members, weights=[4, 3], blurs=[1, 2]),
            classifier=use("balanced-ridge", install="./plugins/classifiers/linear"),
            gallery_default=True,
        )
    ]
