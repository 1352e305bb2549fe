"""Learners that drive another learner with labels: class by class, or on signals stacked with their labels."""

import faceplug
from faceplug import use
from faceplug_lc_ksvd.by_class import Metaface
from faceplug_lc_ksvd.stacked import DKsvd, LcKsvd1, LcKsvd2

FACEPLUG_API = 1


@faceplug.hookimpl
def faceplug_learners() -> list[type[faceplug.Learner]]:
    return [LcKsvd1, LcKsvd2, DKsvd, Metaface]


@faceplug.hookimpl
def faceplug_methods() -> list[faceplug.Method]:
    return [
        faceplug.Method(
            name=learner.name,
            description=f"Grey pixels at 40x30, a dictionary by {words}, and its linear classifier.",
            feature=use("pixels", install="./plugins/features/pixels", size="40x30"),
            classifier=use(
                "linear",
                install="./plugins/classifiers/linear",
                learner=use(learner.name, install="./plugins/learners/lc-ksvd"),
            ),
            citations=learner.citations,
        )
        for learner, words in ((LcKsvd1, "LC-KSVD1"), (LcKsvd2, "LC-KSVD2"), (DKsvd, "D-KSVD"))
    ]
