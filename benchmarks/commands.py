"""Times whole commands, with their peak memory: a first run, later runs, and ten times the usual data."""

import harness  # isort: skip

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HEADLINE = "run --feature dct-bow --coder omp --classifier cohort"
LARGE = "--set dataset.people=400 --set dataset.images=60"
COMMANDS = {
    "headline, first run": HEADLINE,
    "headline, later": HEADLINE,
    "help": "--help",
    "plugins": "plugins",
    "dct-sparse, ORL": f"{HEADLINE} --dataset DATA/orl --protocol first:5",
    "dct-sparse, Yale B": f"{HEADLINE} --preprocess tan-triggs --dataset DATA/yaleb --protocol random:32",
    "src, Yale B, first run": "run --method src --dataset DATA/yaleb --protocol random:32",
    "src, Yale B, later": "run --method src --dataset DATA/yaleb --protocol random:32",
    "src, 12,000 atoms and probes": f"run --method src {LARGE}",
    "dct-sparse, 24,000 images": f"{HEADLINE} {LARGE}",
}


def main() -> None:
    arguments = harness.arguments(__doc__)
    print("| command | seconds | peak MB | kernels compiled |\n|---|---:|---:|---:|")
    with tempfile.TemporaryDirectory() as cache:
        for name, words in COMMANDS.items():
            if harness.wanted(name, arguments.only):
                command = [
                    sys.executable,
                    "-m",
                    "faceplug",
                    *(word.replace("DATA", str(arguments.data)) for word in words.split()),
                ]
                before, start = set(Path(cache).rglob("*.nbc")), time.perf_counter()
                quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
                process = subprocess.Popen(command, env=os.environ | {"NUMBA_CACHE_DIR": cache}, **quiet)
                _, status, usage = os.wait4(process.pid, 0)
                seconds, compiled = time.perf_counter() - start, len(set(Path(cache).rglob("*.nbc")) - before)
                if status:
                    sys.exit(f"faceplug {words} failed.")
                print(f"| {name} | {seconds:.1f} | {usage.ru_maxrss / 1024:.0f} | {compiled} |", flush=True)


if __name__ == "__main__":
    main()
