"""The two coders as decision rules."""

import attrs

import faceplug
from faceplug import Codes, Dictionary, Floats, rule_coder, rule_learner, use
from faceplug.maths import class_residuals
from faceplug_bomp.coders import Bomp, ImprovedBomp


@attrs.frozen
class BompRule(faceplug.CodingClassifier):
    """The least class residual of a block OMP code."""

    name = "bomp"
    citations = Bomp.citations

    coder: faceplug.Coder = rule_coder(use("bomp"), open=False)
    learner: faceplug.Learner = rule_learner(use("samples", install="./plugins/learners/samples"))

    def judge(self, signals: Floats, dictionary: Dictionary) -> tuple[Floats, Codes]:
        codes = self.coder.encode(signals, dictionary)
        return -class_residuals(signals, codes, dictionary), codes


@attrs.frozen
class ImprovedBompRule(BompRule):
    """The least class residual of an improved block OMP code."""

    name = "ibomp"
    citations = ImprovedBomp.citations

    coder: faceplug.Coder = rule_coder(use("ibomp", install="./plugins/coders/bomp"), open=False)
