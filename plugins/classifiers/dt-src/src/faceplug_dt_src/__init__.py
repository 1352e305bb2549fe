"""Dual-template SRC: a non-negative code on the references and on two templates, I and -I."""

import attrs

import faceplug
from faceplug import Citation, Codes, Dictionary, Floats, Trait, rule_coder, rule_learner, use
from faceplug.maths import class_residuals

FACEPLUG_API = 1


@attrs.frozen
class DualTemplateSrc(faceplug.CodingClassifier):
    """The least class residual of a non-negative code on [D; I; -I], once the templates' share is taken off."""

    name = "dt-src"
    citations = (
        Citation(
            "",
            None,
            "A dual-template sparse classification method for facial expression recognition (in Chinese)",
        ),
    )

    coder: faceplug.Coder = rule_coder(
        use("lasso", install="./plugins/coders/lasso", penalty=0.01, positive=True), Trait.ERROR_TERM
    )
    learner: faceplug.Learner = rule_learner(use("samples", install="./plugins/learners/samples"))

    def judge(self, signals: Floats, dictionary: Dictionary) -> tuple[Floats, Codes]:
        # Non-negative weights on I and -I are one signed error, at the same cost as a coefficient.
        codes, errors = self.coder.encode_with_errors(signals, dictionary, cost=1)
        return -class_residuals(signals - errors, codes, dictionary), codes


@faceplug.hookimpl
def faceplug_classifiers() -> list[type[faceplug.Classifier]]:
    return [DualTemplateSrc]


@faceplug.hookimpl
def faceplug_methods() -> list[faceplug.Method]:
    return [
        faceplug.Method(
            name="dt-src",
            description="Dual-template SRC of downsampled pixels, proposed for expressions.",
            feature=use("pixels", install="./plugins/features/pixels"),
            classifier=use("dt-src"),
            citations=DualTemplateSrc.citations,
        )
    ]
