"""The paper's experiments and claims."""

import faceplug
from faceplug import Claim, Data, Experiment, Study, Verdict
from faceplug_dt_src import DualTemplateSrc

FACEPLUG_API = 1

# The paper crops to the face itself, without the hair.
_CROP = {"preprocess": [{"name": "face-crop", "width": 0.85, "height": 0.95}]}
_CONFIG = {
    "methods": ["dt-src", "src", {"name": "subspace", "feature": "pixels", "classifier": "subspace"}],
    "label": "expression",
    "protocol": "one-per-cell",
    "repeats": 5,
    "set": {"feature.size": "15x7"},
}
# Yale has one image of each person and expression, so people are left out in turn.
_STAND_INS = [Data("yale", _CROP | {"protocol": "leave-person-out", "repeats": 1}), Data("demo")]
_STUDIES = {
    name: Study(data=Data(name.lower(), _CROP), stand_ins=_STAND_INS, config=_CONFIG) for name in ("JAFFE", "CK")
}


def _above(text: str, study: str, *methods: str, measure: str = "accuracy") -> Claim:
    return Claim(text, lambda findings: Verdict.above(findings, study, *methods, measure=measure))


EXPERIMENT = Experiment(
    name="dt-src",
    description="Dual-template SRC against SRC and nearest subspace, on expressions.",
    methods=["dt-src"],
    citations=DualTemplateSrc.citations,
    studies=_STUDIES,
    claims=[
        *(
            _above(f"On {name} it beats SRC and nearest subspace.", name, "dt-src", "src", "subspace")
            for name in _STUDIES
        ),
        *(_above(f"On {name} its mean SCI is above SRC's.", name, "dt-src", "src", measure="sci") for name in _STUDIES),
        _above("It takes more seconds than SRC.", "JAFFE", "dt-src", "src", measure="test seconds"),
    ],
)


@faceplug.hookimpl
def faceplug_experiments() -> list[Experiment]:
    return [EXPERIMENT]
