"""Wang and Guo's method: sparse codes of DCT patches, pooled by region."""

import faceplug
from faceplug import use
from faceplug_dct_bow.mixture import Mrh
from faceplug_dct_bow.moments import DctMoments
from faceplug_dct_bow.sparse import DctBow

FACEPLUG_API = 1


@faceplug.hookimpl
def faceplug_features() -> list[type[faceplug.Feature]]:
    return [DctBow, Mrh, DctMoments]


@faceplug.hookimpl
def faceplug_methods() -> list[faceplug.Method]:
    return [
        faceplug.Method(
            name="dct-sparse",
            description="Pooled sparse codes of DCT patches, matched by cohort-normalised distance.",
            feature=use("dct-bow"),
            classifier=use("cohort", install="./plugins/classifiers/cohort"),
            citations=DctBow.citations,
            default=True,
        )
    ]
