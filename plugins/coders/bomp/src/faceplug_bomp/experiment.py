"""The paper's experiments and claims."""

import faceplug
from faceplug import Claim, Data, Experiment, Study, Verdict
from faceplug_bomp.coders import ImprovedBomp

FACEPLUG_API = 1

# The paper stops on the residual alone, so the limit on blocks is out of reach.
_PLAIN = {"classifier.coder.choice": "plain", "classifier.coder.blocks": 1000}
_METHODS = [
    {"name": "plain ibomp", "method": "ibomp", "set": _PLAIN},
    {"name": "plain bomp", "method": "bomp", "set": _PLAIN},
    {"name": "whitened ibomp", "method": "ibomp"},
    "src",
    "gsr",
]


def _study(data: str, protocol: str, sizes: str, repeats: int) -> Study:
    config = {"methods": _METHODS, "sweep": {"feature.size": sizes}, "repeats": repeats}
    return Study(data=Data(data, {"protocol": protocol}), stand_ins=[Data("demo")], config=config)


def _claims(study: str) -> list[Claim]:
    def above(text: str, *methods: str) -> Claim:
        return Claim(f"On {study}, at each size, {text}", lambda findings: Verdict.above(findings, study, *methods))

    return [
        above("the paper's improved BOMP beats SRC and GSR.", "plain ibomp", "src", "gsr"),
        above("its threshold improves on BOMP.", "plain ibomp", "plain bomp"),
        above("faceplug's whitened form, which is not the paper's, beats SRC and GSR.", "whitened ibomp", "src", "gsr"),
    ]


EXPERIMENT = Experiment(
    name="ibomp",
    description="Improved BOMP against BOMP, SRC and GSR, at four image sizes.",
    methods=["ibomp", "bomp"],
    citations=ImprovedBomp.citations,
    studies={
        # At 24x21 the paper's form runs through every block, which takes minutes for each split.
        "Yale B": _study("yaleb", "random:32", "6x5,8x7,12x10,24x21", repeats=1),
        "ORL": _study("orl", "random:5", "6x5,8x7,12x10,14x12", repeats=5),
    },
    claims=[*_claims("Yale B"), *_claims("ORL")],
)


@faceplug.hookimpl
def faceplug_experiments() -> list[Experiment]:
    return [EXPERIMENT]
