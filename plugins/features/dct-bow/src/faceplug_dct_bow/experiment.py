"""The paper's experiments and claims."""

import faceplug
from faceplug import Claim, Data, Experiment, Findings, Lead, Study, Verdict
from faceplug_dct_bow.sparse import DctBow

FACEPLUG_API = 1

_RELIT = {"name": "dct-sparse with tan-triggs", "method": "dct-sparse", "preprocess": ["tan-triggs"]}
_BASELINES = ["src", "gsrc", "rsc"]


def _on_yale_b(protocol: str, methods: list[object]) -> Study:
    return Study(
        data=Data("yaleb", {"sweep": {"train": [16, 32]}}),
        stand_ins=[Data("demo", {"sweep": {"train": [4, 8]}})],
        config={"methods": methods, "protocol": protocol},
    )


def _against(findings: Findings, end: int, *rivals: str) -> tuple[float, dict[str, float], str]:
    """Its accuracy and each rival's, with the fewest (0) or the most (-1) training images, and both in words."""
    own, relit = (findings("one reference", name)[end] for name in ("dct-sparse", "dct-sparse with tan-triggs"))
    theirs = {rival: findings("baselines", rival)[end] for rival in rivals}
    figures = "; ".join(f"{rival} {accuracy:.1f}" for rival, accuracy in theirs.items())
    return own, theirs, f"dct-sparse {own:.1f} ({relit:.1f} after tan-triggs); {figures}"


def _beats_src_with_few(findings: Findings) -> Verdict:
    own, theirs, measured = _against(findings, 0, "src")
    return Verdict.of([Lead.between("dct-sparse over src", own, theirs["src"])], measured)


def _trails_with_many(findings: Findings) -> Verdict:
    own, theirs, measured = _against(findings, -1, "gsrc", "rsc")
    return Verdict.of([Lead.between(f"{rival} over dct-sparse", theirs[rival], own) for rival in theirs], measured)


EXPERIMENT = Experiment(
    name="dct-sparse",
    description="DCT sparse codes against SRC, GSRC and RSC, with few images and under changes of pose.",
    methods=["dct-sparse"],
    citations=DctBow.citations,
    studies={
        # The paper matches against one image a person, while the baselines use all their training images.
        "one reference": _on_yale_b("reference:16", ["dct-sparse", _RELIT]),
        "baselines": _on_yale_b("random:16", [*_BASELINES]),
        "pose": Study(
            data=Data("feret", {"where": {"pose": "ba,bb,bc,bd,be,bf,bg,bh,bi"}}),
            stand_ins=[Data("gt"), Data("orl"), Data("demo")],
            config={"methods": ["dct-sparse", *_BASELINES], "protocol": "random:3", "repeats": 3},
        ),
    },
    claims=[
        Claim("With few training images it beats SRC.", _beats_src_with_few),
        Claim("With many training images it trails GSRC and RSC.", _trails_with_many),
        Claim(
            "Under changes of pose it beats all three.",
            lambda findings: Verdict.above(findings, "pose", "dct-sparse", *_BASELINES),
        ),
    ],
)


@faceplug.hookimpl
def faceplug_experiments() -> list[Experiment]:
    return [EXPERIMENT]
