import json
import re

import attrs
import numpy as np
import pytest

import faceplug
from faceplug import Claim, Data, Lead, Study, Verdict
from faceplug.api.reproduction import Reproduction, study_config
from faceplug.components.evidence import Figure
from faceplug.maths.leads import lead_interval
from faceplug.maths.metrics import people_test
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
        assert claim["verdict"] == "too close to call" or "time" in claim["claim"] or "seconds" in claim["claim"]
        assert claim["leads"]
        assert all(lead["interval"] for lead in claim["leads"]), claim
        json.dumps(claim, allow_nan=False)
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
        data=Data("gt"), stand_ins=[Data("demo", {"set": {"dataset.people": 10}})], config={"methods": methods}
    )
    claims = [
        Claim("Right.", lambda findings: Verdict.above(findings, "only", "crc", "blind")),
        Claim("Wrong.", lambda findings: Verdict.above(findings, "only", "blind", "crc")),
    ]
    mine = attrs.evolve(installed().get("experiment", "ibomp"), studies={"only": study}, claims=claims)
    monkeypatch.setattr("faceplug_bomp.experiment.EXPERIMENT", mine)
    monkeypatch.delenv("FACEPLUG_DATA", raising=False)

    out = cli("reproduce bomp --jobs 1").out
    assert out.index("Verdict   supported; demo (synthetic) stands in for gt") < out.index("Verdict   contradicted")
    assert re.search(r"Lead      crc over blind: \+[\d.]+ \(\+[\d.]+ to \+[\d.]+\)", out)
    write_images([f"s0{person}_0{shot}.jpg" for person in (1, 2) for shot in range(4)], "any name")
    found = cli("reproduce ibomp --jobs 1 --json --data", tmp_path).json["studies"]["only"]
    assert (found["stand_in"], found["results"][0]["n_images"]) == ("", 8)
    assert "Available: " in cli("reproduce lbph").refusal


def judged(methods, *judges, people=10):
    """Each judge's claim on synthetic faces, and the results."""
    study = Study(data=Data("demo", {"set": {"dataset.people": people}}), stand_ins=[], config={"methods": methods})
    claims = [Claim("A claim.", judge) for judge in judges]
    experiment = attrs.evolve(installed().get("experiment", "ibomp"), studies={"only": study}, claims=claims)
    comparison = faceplug.compare(study_config(study, study.data, "demo") | {"repeats": 2}, jobs=1)
    return Reproduction(experiment, {"only": study.data}, {"only": comparison}).claims(), comparison.results()


def small(name, size, method="eigenfaces"):
    return {"name": name, "method": method, "set": {"feature.size": size}}


def above(*methods, **more):
    return lambda findings: Verdict.above(findings, "only", *methods, **more)


def test_a_lead_has_the_p_of_the_projects_test_and_a_tie_is_too_close_to_call():
    methods = [small("fine", "12x10"), small("coarse", "3x2"), small("same", "12x10")]
    judges = above("fine", "coarse"), above("fine", "same"), above("fine", "same", measure="test seconds")
    (ahead, tie, timed), (fine, coarse, _) = judged(methods, *judges)
    assert ahead["leads"][0]["p"] == pytest.approx(fine.p_value(coarse))
    assert (tie["verdict"], tie["holds"], timed["verdict"]) == ("too close to call", False, "too close to call")


def test_data_on_which_every_method_is_near_chance_decide_nothing():
    methods = [small("blind", "1x1", "src"), small("blind too", "1x1", "crc")]
    claims, _ = judged(methods, lambda findings: Verdict(findings("only", "blind")[0] > 0, ""))
    assert (claims[0]["holds"], claims[0]["verdict"]) == (True, "too close to call")
    assert "near chance" in claims[0]["note"]


def test_a_verdict_made_from_bare_figures_still_works():
    def judge(findings):
        holds, measured = Verdict.above(findings, "only", "crc", "blind")
        return Verdict(holds=holds and findings("only", "crc")[0] - 1 > 0, measured=measured)

    (claim,), _ = judged(["crc", small("blind", "1x1")], judge)
    assert (claim["holds"], claim["verdict"], claim["leads"]) == (True, "supported", [])
    assert "without a test" in claim["note"]


def test_the_interval_covers_the_true_lead_and_agrees_with_the_test(rng):
    covered, probes = [], np.full(30, 20.0)
    for _ in range(60):
        leads = (rng.binomial(20, 0.75, 30) - rng.binomial(20, 0.7, 30)).astype(float)
        low, high = lead_interval(leads, probes)
        assert (low <= 0 <= high) == (people_test(leads) >= 0.05)
        assert 0.07 < high - low < 0.2  # by the normal approximation it is 0.11
        covered.append(low <= 0.05 <= high)
    assert np.mean(covered) >= 0.9


def timed(seconds):
    figure = Figure(seconds)
    figure.span = 0.8 * seconds, 1.2 * seconds
    return figure


@pytest.mark.parametrize(
    ("leads", "outcome"),
    [
        ([Lead("", 3, 0, (1, 5), 0.01)] * 9, "supported"),
        ([Lead("", 3, 0, (1, 5), 0.01), Lead("", 1, 0, (-1, 3), 0.3)], "too close to call"),
        ([Lead("", 3, 0, (1, 5), 0.01), Lead("", -3, 0, (-5, -1), 0.01)], "contradicted"),
        ([Lead("", 0, 0, (-2, 2), 1)] * 8 + [Lead("", -3, 0, (-5, -1), 0.01)], "too close to call"),
        ([Lead("", 0.5, 1.7, (0.1, 0.9), 0.001)], "contradicted"),
        ([Lead.between("", timed(1.3), timed(1))], "too close to call"),
        ([Lead.between("", timed(2), timed(1))], "supported"),
        ([Lead.between("", timed(1), timed(2))], "contradicted"),
    ],
)
def test_leads_combine_into_one_of_three_verdicts(leads, outcome):
    assert Verdict.of(leads, "").outcome == outcome
