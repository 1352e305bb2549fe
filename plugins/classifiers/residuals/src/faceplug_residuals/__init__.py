"""Decision rules that ask which class explains a probe best."""

import faceplug
from faceplug import Citation, Method, use
from faceplug_residuals.coding import Crc, RobustSrc, Rsc, Src
from faceplug_residuals.subspace import Subspace

FACEPLUG_API = 1

_HERE = "./plugins/classifiers/residuals"


@faceplug.hookimpl
def faceplug_classifiers() -> list[type[faceplug.Classifier]]:
    return [Src, RobustSrc, Rsc, Crc, Subspace]


@faceplug.hookimpl
def faceplug_methods() -> list[Method]:
    def on_pixels(rule: type[faceplug.Classifier], description: str) -> Method:
        classifier = use(rule.name, install=_HERE)
        return Method(
            name=rule.name,
            description=description,
            feature=use("pixels", install="./plugins/features/pixels"),
            classifier=classifier,
            citations=rule.citations,
        )

    return [
        on_pixels(Src, "Sparse-representation classification of downsampled pixels."),
        on_pixels(RobustSrc, "SRC with a sparse error term, for corrupted or occluded faces."),
        on_pixels(Rsc, "Robust sparse coding: SRC that learns which pixels to ignore."),
        Method(
            name="crc",
            description="Collaborative-representation classification of eigenfaces.",
            feature=use("eigenfaces", install="./plugins/features/projections"),
            classifier=use("crc", install=_HERE),
            citations=Crc.citations,
        ),
        Method(
            name="gsrc",
            description="SRC of Gabor magnitudes.",
            feature=use("gabor", install="./plugins/features/gabor"),
            classifier=use("src", install=_HERE),
            citations=[
                Citation(
                    "Yang, M. and Zhang, L.",
                    2010,
                    "Gabor feature based sparse representation for face recognition with Gabor occlusion dictionary",
                    "European Conference on Computer Vision",
                )
            ],
        ),
        Method(
            name="gsr",
            description="Group sparse representation: SRC in which whole classes take part or not.",
            feature=use("pixels", install="./plugins/features/pixels"),
            classifier=use(
                "src", install=_HERE, coder=use("group-lasso", install="./plugins/coders/group-lasso", penalty=5e-3)
            ),
        ),
    ]
