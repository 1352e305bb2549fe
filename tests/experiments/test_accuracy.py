"""Accuracy on real faces, one split each. benchmarks/accuracy.py has the repeats."""

import json
import subprocess
import sys

import pytest

HEADLINE = "--feature dct-bow --coder omp --classifier cohort"
DAMAGED = "--set feature.size=48x42 --corrupt"
RANDOM_FACES = "--feature random-faces --set classifier.learner.n_atoms=570"


@pytest.mark.parametrize(
    ("flags", "name", "protocol", "least"),
    [
        (HEADLINE, "orl", "first:5", 0.97),
        (HEADLINE, "yaleb", "random:32", 0.9),
        (HEADLINE, "gt", "first:8", 0.82),
        ("--feature dct-bow --coder omp --classifier ibomp", "orl", "first:5", 0.95),
        ("--method weighted-block-pca", "orl", "first:5", 0.92),
        ("--method src --set feature.size=6x5", "yaleb", "random:32", 0.73),
        ("--method src", "yaleb", "random:32", 0.965),
        ("--method ibomp --set feature.size=6x5", "yaleb", "random:32", 0.82),
        ("--method ibomp", "yaleb", "random:32", 0.935),
        (f"--method dt-src {DAMAGED} noise:0.5", "yaleb", "subsets", 0.94),
        (f"--method robust-src {DAMAGED} noise:0.5", "yaleb", "subsets", 0.99),
        (f"--method rsc {DAMAGED} noise:0.5", "yaleb", "subsets", 0.99),
        (f"--method rsc {DAMAGED} block:0.3", "yaleb", "subsets", 0.97),
        (f"--method lc-ksvd1 {RANDOM_FACES}", "yaleb", "random:32", 0.94),
        (f"--method lc-ksvd2 {RANDOM_FACES}", "yaleb", "random:32", 0.94),
        ("--method color-lc-ksvd --set feature.space=lab", "gt", "first:8", 0.79),
        ("--method crc", "yaleb", "random:32", 0.968),
        ("--method src --feature eigenfaces", "yaleb", "random:32", 0.973),
        ("--method dt-src --label expression --preprocess face-crop", "yale", "leave-person-out", 0.25),
    ],
)
def test_accuracy(cli, data, flags, name, protocol, least):
    assert cli(f"run {flags} --protocol {protocol} --json --dataset", data / name).json["accuracy"] >= least


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's count of peak memory")
def test_all_of_yale_b_is_recognised_within_a_gigabyte(data):
    words = f"run {HEADLINE} --preprocess tan-triggs --protocol random:32 --json --dataset".split()
    peak = "import atexit; atexit.register(lambda: sys.stderr.write(open('/proc/self/status').read()))"
    script = f"import sys; {peak}; from faceplug.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", script, *words, data / "yaleb"], capture_output=True, text=True)
    result = json.loads(done.stdout)
    assert (result["n_train"], result["n_test"], result["n_classes"], result["skipped"]) == (1216, 1198, 38, [])
    assert result["accuracy"] >= 0.96
    assert int(done.stderr.partition("VmHWM:")[2].split()[0]) < 10**6


def test_colour_beats_grey(cli, data):
    grey, colour = (
        cli(f"run --method {method} --protocol first:8 --json --dataset", data / "gt").json["accuracy"]
        for method in ("lc-ksvd2", "color-lc-ksvd")
    )
    assert colour >= grey + 0.04


def test_yale_bs_subsets_and_yales_identical_pairs(cli, data):
    quick = "run --feature pixels --classifier nearest --json --dataset"
    subsets = cli(quick, data / "yaleb", "--protocol", "subsets").json
    assert (subsets["n_train"], subsets["n_test"]) == (719, 455)
    assert cli(quick, data / "yale", "--protocol", "leave-one-out").json["duplicates"] == 2 * 9
