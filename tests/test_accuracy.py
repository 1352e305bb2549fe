"""Accuracy on real faces, one split each. benchmarks/accuracy.py has the repeats."""

import json
import subprocess
import sys

import pytest

HEADLINE = "--feature dct-bow --coder omp --classifier cohort"


@pytest.mark.parametrize(
    ("flags", "name", "protocol", "least"),
    [
        (HEADLINE, "orl", "first:5", 0.97),
        (HEADLINE, "gt", "first:8", 0.82),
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
