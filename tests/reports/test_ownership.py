"""--out replaces only what faceplug wrote, and never mixes two runs."""

import os
import time
from pathlib import Path

import pytest

RUN = "compare --method eigenfaces --set dataset.people=3 --no-cache"
pytestmark = pytest.mark.usefixtures("workshop")


def contents():
    return {
        path: path.read_bytes()
        for path in Path("out").rglob("[!.]*")
        if path.is_file() and ".faceplug-new" not in path.parts
    }


@pytest.mark.parametrize("name", ["references.bib", "table.tex", "plots/roc-mine.pdf"])
@pytest.mark.parametrize("command", [RUN, "run"])
def test_a_users_file_is_refused_before_any_work(cli, monkeypatch, name, command):
    monkeypatch.setattr("faceplug.experiments.runner.load", None)
    Path("out/plots").mkdir(parents=True)
    Path("out", name).write_text("Mine.")
    assert name in cli(f"{command} --out out").refusal
    assert contents() == {Path("out", name): b"Mine."}


def test_a_second_run_replaces_the_first_whole_and_leaves_the_rest(cli):
    Path("out").mkdir()
    Path("out/paper.tex").write_text("Mine.")
    assert cli(f"{RUN} --out out --sweep corrupt=none,noise:0.1").status == cli(f"{RUN} --out out").status == 0
    assert not [path for path in contents() if "noise" in path.name or "sweep" in path.name]
    Path("out/table.tex").write_text("Edited.")
    assert "table.tex" in cli(f"{RUN} --out out").refusal
    assert (Path("out/paper.tex").read_text(), Path("out/table.tex").read_text()) == ("Mine.", "Edited.")


def test_a_folder_of_the_first_version_is_faceplugs_own_unless_it_was_edited(cli):
    for edited in (False, True):
        assert cli(f"{RUN} --out out").status == 0
        Path("out/.faceplug-files.json").unlink()
        if edited:
            os.utime("out/references.bib", (time.time() + 60,) * 2)
    assert "references.bib in" in cli(f"{RUN} --out out").refusal


def test_a_run_that_is_stopped_while_writing_is_not_mixed_with_the_last(cli, monkeypatch):
    cli(f"{RUN} --out out --seed 1")
    replace = Path.replace

    def stopped(self, target):
        if self.name == "table.tex":
            raise KeyboardInterrupt
        return replace(self, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", stopped)
        assert cli(f"{RUN} --out out --seed 2").status == 130
    assert sorted(path.name for path in contents()) == ["record.toml", "table.csv", "table.md"]
    assert "seed 2" in Path("out/table.md").read_text()
    assert cli(f"{RUN} --out out").status == 0
