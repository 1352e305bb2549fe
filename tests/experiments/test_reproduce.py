import attrs
import pytest

import faceplug
from faceplug import Claim, Data, Study, Verdict
from faceplug.api.reproduction import Reproduction, study_config
from faceplug.registry.entries import installed


@pytest.mark.parametrize("name", installed().names("experiment"))
def test_every_claim_is_measured_on_a_few_synthetic_faces(name):
    experiment, comparisons = installed().get("experiment", name), {}
    for title, study in experiment.studies.items():
        config = study_config(study, study.stand_ins[-1], "demo")
        config |= {"repeats": 1, "set": config.get("set", {}) | {"dataset.people": 3}}
        comparisons[title] = faceplug.compare(config, jobs=1)
    data = {title: study.stand_ins[-1] for title, study in experiment.studies.items()}
    for claim in Reproduction(experiment, data, comparisons).claims():
        assert claim["holds"] is not None, claim
        assert "demo (synthetic) stands in for" in claim["stand_ins"][0]


def figures_as_published(study, method, measure="accuracy", blocks=None):
    """Made-up figures under which every paper's claims are true."""
    if blocks:  # accuracy by the number of axes
        start = {"weighted-block-pca": 90, "modular-pca": 80}[method] + (blocks == "4x2")
        return [start + axes for axes in range(12)]
    if study in ("one reference", "baselines"):  # with few and with many training images
        return {"dct-sparse": [80, 90], "src": [70, 95]}.get(method, [85, 97])
    if measure == "fit seconds":
        return [1.1 if method.startswith("CE2") else 1.0]
    ahead = {"dct-sparse": 5, "dt-src": 5, "plain ibomp": 5, "whitened ibomp": 5}.get(method, 0)
    return [80 + ahead + {"CE1": 3, "CE2": 5}.get(method[:3], 0)]


def figures_reversed(study, method, measure="accuracy", **swept):
    figures = figures_as_published(study, method, measure, **swept)
    return [figure**9 if measure == "fit seconds" else 200 - figure for figure in figures]


@pytest.mark.parametrize("name", installed().names("experiment"))
@pytest.mark.parametrize(("findings", "holds"), [(figures_as_published, True), (figures_reversed, False)])
def test_each_verdict_follows_planted_figures(name, findings, holds):
    claims = installed().get("experiment", name).claims
    assert {claim.text: claim.judge(findings).holds for claim in claims} == {claim.text: holds for claim in claims}


def test_claims_hold_or_fail_by_the_figures_and_own_data_wins(cli, monkeypatch, write_images, tmp_path):
    methods = ["crc", {"name": "blind", "method": "eigenfaces", "set": {"feature.size": "1x1"}}]
    study = Study(
        data=Data("gt"), stand_ins=[Data("demo", {"set": {"dataset.people": 4}})], config={"methods": methods}
    )
    claims = [
        Claim("Right.", lambda findings: Verdict.above(findings, "only", "crc", "blind")),
        Claim("Wrong.", lambda findings: Verdict.above(findings, "only", "blind", "crc")),
    ]
    mine = attrs.evolve(installed().get("experiment", "ibomp"), studies={"only": study}, claims=claims)
    monkeypatch.setattr("faceplug_bomp.experiment.EXPERIMENT", mine)
    monkeypatch.delenv("FACEPLUG_DATA", raising=False)

    out = cli("reproduce bomp --jobs 1").out
    assert out.index("Verdict   holds; demo (synthetic) stands in for gt") < out.index("Verdict   does not hold")
    write_images([f"s0{person}_0{shot}.jpg" for person in (1, 2) for shot in range(4)], "any name")
    found = cli("reproduce ibomp --jobs 1 --json --data", tmp_path).json["studies"]["only"]
    assert (found["stand_in"], found["results"][0]["n_images"]) == ("", 8)
    assert "Available: " in cli("reproduce lbph").refusal
