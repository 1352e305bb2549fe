"""The paper's experiments and claims."""

import faceplug
from faceplug import Claim, Data, Experiment, Findings, Lead, Study, Verdict
from faceplug_block_pca.features import WeightedBlockPca

FACEPLUG_API = 1

_AXES = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 15]
_GRIDS = ["4x2", "4x4"]
_FEW = {"4x2": 4, "4x4": 3}  # the axes with which the paper reaches its peak on Yale
_CONFIG = {
    "methods": ["weighted-block-pca", "block-pca", "modular-pca"],
    "protocol": "first:5",
    "sweep": {"feature.blocks": _GRIDS, "feature.n_components": _AXES},
}


def _fewer_axes(study: str) -> Claim:
    def judge(findings: Findings) -> Verdict:
        holds, leads, measured = True, [], []
        for grid in _GRIDS:
            weighted, modular = (findings(study, name, blocks=grid) for name in ("weighted-block-pca", "modular-pca"))
            peak, needed = max(modular), _AXES[modular.index(max(modular))]
            enough = next((axes for axes, accuracy in zip(_AXES, weighted, strict=True) if accuracy >= peak), None)
            holds &= enough is not None and enough < needed
            best = max(weighted[: max(1, _AXES.index(needed))])
            leads.append(Lead.between(f"{grid}, its best with fewer axes over that peak", best, peak))
            reached = f"needs {enough}" if enough else f"peaks at {max(weighted):.1f}"
            measured.append(f"{grid}: modular-pca peaks at {peak:.1f} with {needed} axes, weighted-block-pca {reached}")
        # Reaching the peak is enough, so a tie holds.
        verdict = Verdict(holds, "; ".join(measured))
        verdict.leads = leads
        return verdict

    return Claim(f"On {study} it reaches modular PCA's peak with fewer axes.", judge)


def _ahead_with_few_axes(study: str) -> Claim:
    """A form of the same claim that needs no peak to be picked from the test figures."""

    def judge(findings: Findings) -> Verdict:
        leads, measured = [], []
        for grid, axes in _FEW.items():
            weighted, modular = (
                findings(study, name, blocks=grid)[_AXES.index(axes)] for name in ("weighted-block-pca", "modular-pca")
            )
            leads.append(Lead.between(f"{grid} with {axes} axes", weighted, modular))
            measured.append(f"{grid}: weighted-block-pca {weighted:.1f}, modular-pca {modular:.1f}")
        return Verdict.of(leads, "; ".join(measured))

    return Claim(f"On {study} it beats modular PCA when both have few axes.", judge)


def _coarser_is_better(findings: Findings) -> Verdict:
    coarse, fine = (max(findings("ORL", "weighted-block-pca", blocks=grid)) for grid in _GRIDS)
    measured = f"the peak is {coarse:.1f} with 4x2 and {fine:.1f} with 4x4"
    return Verdict.of([Lead.between("4x2 over 4x4", coarse, fine)], measured)


EXPERIMENT = Experiment(
    name="weighted-block-pca",
    description="Weighted block PCA against modular PCA, by the number of axes.",
    methods=["weighted-block-pca", "block-pca", "modular-pca"],
    citations=WeightedBlockPca.citations,
    studies={
        "ORL": Study(data=Data("orl"), stand_ins=[Data("demo")], config=_CONFIG),
        "Yale": Study(data=Data("yale", {"set": {"feature.size": "100x80"}}), stand_ins=[Data("demo")], config=_CONFIG),
    },
    claims=[
        *(claim(study) for claim in (_fewer_axes, _ahead_with_few_axes) for study in ("ORL", "Yale")),
        Claim("On ORL, 4x2 blocks beat 4x4.", _coarser_is_better),
    ],
)


@faceplug.hookimpl
def faceplug_experiments() -> list[Experiment]:
    return [EXPERIMENT]
