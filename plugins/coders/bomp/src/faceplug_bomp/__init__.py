"""Yin, Jiang and Zhu's improved block OMP, and the block OMP that it improves."""

import faceplug
from faceplug import use
from faceplug_bomp.coders import Bomp, ImprovedBomp
from faceplug_bomp.rules import BompRule, ImprovedBompRule

FACEPLUG_API = 1


@faceplug.hookimpl
def faceplug_coders() -> list[type[faceplug.Coder]]:
    return [Bomp, ImprovedBomp]


@faceplug.hookimpl
def faceplug_classifiers() -> list[type[faceplug.Classifier]]:
    return [BompRule, ImprovedBompRule]


@faceplug.hookimpl
def faceplug_methods() -> list[faceplug.Method]:
    return [
        faceplug.Method(
            name=rule.name,
            description=f"Downsampled pixels, coded by {words}; the least class residual wins.",
            feature=use("pixels", install="./plugins/features/pixels"),
            classifier=use(rule.name),
            citations=rule.citations,
        )
        for rule, words in ((BompRule, "block OMP"), (ImprovedBompRule, "improved block OMP"))
    ]
