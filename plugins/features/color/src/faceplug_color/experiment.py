"""The paper's experiments and claims."""

import faceplug
from faceplug import Claim, Data, Experiment, Findings, Lead, Study, Verdict
from faceplug_color import Color

FACEPLUG_API = 1

_FEATURES = {"grey": "pixels", "CE1": {"name": "color", "mean_weight": 0}, "CE2": "color"}
_LEARNERS = ("lc-ksvd1", "lc-ksvd2")
_METHODS = [
    {"name": f"{form} {learner}", "method": learner, "feature": feature}
    for learner in _LEARNERS
    for form, feature in _FEATURES.items()
]


def _study(data: str, size: str, protocol: str, atoms: list[int]) -> Study:
    """A stand-in has the paper's 5 atoms for each class, at faceplug's usual size."""
    settings = {"protocol": protocol, "set": {"feature.size": size}, "sweep": {"classifier.learner.n_atoms": atoms}}
    shared = {"set": {"feature.size": "40x30"}}
    stand_ins = [Data("gt", shared | {"protocol": "random:8"}), Data("demo", shared)]
    return Study(data=Data(data, settings), stand_ins=stand_ins, config={"methods": _METHODS, "repeats": 3})


def _in_order(study: str, better: str, worse: str) -> Claim:
    def judge(findings: Findings) -> Verdict:
        verdicts = [
            Verdict.above(findings, study, f"{better} {learner}", f"{worse} {learner}") for learner in _LEARNERS
        ]
        leads = [lead for verdict in verdicts for lead in verdict.leads]
        return Verdict.of(leads, "; ".join(verdict.measured for verdict in verdicts))

    return Claim(f"On {study}, {better} beats {worse} with both LC-KSVD1 and LC-KSVD2.", judge)


def _pairs(findings: Findings, measure: str) -> dict[str, tuple[float, float]]:
    """CE2's and CE1's figure for each learner, with the larger dictionary."""
    return {
        name: (findings("AR", f"CE2 {name}", measure)[0], findings("AR", f"CE1 {name}", measure)[0])
        for name in _LEARNERS
    }


def _gain(findings: Findings) -> Verdict:
    pairs = _pairs(findings, "accuracy")
    leads = [Lead.between(f"CE2 over CE1, {name}", new, old, needed=1.7) for name, (new, old) in pairs.items()]
    return Verdict.of(leads, "the gains are {:+.1f} and {:+.1f} points".format(*(lead.value for lead in leads)))


def _cost(findings: Findings) -> Verdict:
    pairs = _pairs(findings, "fit seconds")
    leads = [
        Lead.between(f"seconds that CE2 saves, {name}", old, new, needed=-old / 2) for name, (new, old) in pairs.items()
    ]
    ratios = [new / old for new, old in pairs.values()]
    return Verdict.of(leads, "it takes {:.2f} and {:.2f} times as long".format(*ratios))


EXPERIMENT = Experiment(
    name="color-lc-ksvd",
    description="LC-KSVD on grey images against its two colour extensions.",
    methods=["color-lc-ksvd", *_LEARNERS],
    citations=Color.citations,
    studies={"AR": _study("ar", "55x40", "random:20", [500, 100]), "PIE": _study("pie", "50x35", "random:0.5", [340])},
    claims=[
        *(_in_order(study, *forms) for study in ("AR", "PIE") for forms in (("CE1", "grey"), ("CE2", "CE1"))),
        Claim("On AR, CE2 gains 1.7 to 2.8 points over CE1.", _gain),
        Claim("CE2 takes little more training time than CE1 (here: under 1.5 times).", _cost),
    ],
)


@faceplug.hookimpl
def faceplug_experiments() -> list[Experiment]:
    return [EXPERIMENT]
