"""Runs the examples of each page in docs/, in order, in a folder that holds faces/s1/1.png to faces/s8/12.png.

- A block whose first line is `# name.py`, `# name.toml` or `# name.csv` is written to that file, without that line.
- Any other `python` block is run. The blocks of one page share their names.
- In an `sh` block, each `faceplug` line is run and must end with status 0, or with N if it ends in `# exits N`.
  Quotes, wildcards and a closing backslash work as in a shell; pipes and redirection do not.
- Other blocks are not run. Use `console` for what needs real data, the network or a cluster.
"""

import re
import runpy
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = sorted(ROOT.glob("docs/*.md"))


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```$", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def expanded(word):
    return sorted(Path().glob(word)) if "*" in word else [word]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if {"sh", "python"} & dict(blocks(page)).keys()], ids=lambda page: page.name
)
def test_the_examples_run(page, cli, drawn, workshop):
    for person, images in enumerate(drawn, start=1):
        (folder := workshop / "faces" / f"s{person}").mkdir(parents=True)
        for shot, image in enumerate(images, start=1):
            image.save(folder / f"{shot}.png")
    names = {"__name__": "__main__"}
    for language, text in blocks(page):
        if file := re.match(r"# ([\w-]+\.(?:py|toml|csv))\n", text):
            Path(file[1]).write_text(text[file.end() :], "utf-8")
        elif language == "python":
            exec(compile(text, page.name, "exec"), names)
        elif language == "sh":
            for line in re.findall(r"^faceplug\b(.*)", text.replace("\\\n", " "), re.MULTILINE):
                outcome = cli("", *(item for word in shlex.split(line, comments=True) for item in expanded(word)))
                expected = re.search(r"# exits (\d)", line)
                assert outcome.status == (int(expected[1]) if expected else 0), f"{line}\n{outcome.out}{outcome.err}"


def test_the_tutorials_coder_is_short_and_recognises_faces(cli, workshop):
    (source,) = [text for _, text in blocks(ROOT / "docs/plugins.md") if text.startswith("# iht.py")]
    assert len(source.splitlines()) < 40
    Path("iht.py").write_text(source)
    assert cli("run --plugin iht.py --method src --coder iht --json").json["accuracy"] > 0.9


def test_the_component_reference_is_current():
    script = runpy.run_path(str(ROOT / "docs/components.py"))
    assert script["PAGE"].read_text("utf-8") == script["page"](), "Run: python docs/components.py"


def test_links_lead_to_files():
    pages = [*PAGES, *ROOT.glob("*.md"), ROOT / "core/README.md", *ROOT.glob("plugins/*/*/README.md")]
    links = [(page, link) for page in pages for link in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text("utf-8"))]
    assert links
    assert not [f"{page.relative_to(ROOT)}: {link}" for page, link in links if not (page.parent / link).exists()]
