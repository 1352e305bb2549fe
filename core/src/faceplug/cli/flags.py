"""The flags that commands share."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

from faceplug.errors import FaceplugError
from faceplug.plugins.registry import installed


def names_of(*kinds: str) -> Callable[[str], list[str]]:
    """For shell completion: the installed names of these kinds that start as typed. It imports no plugin."""
    return lambda incomplete: [
        name for kind in kinds for name in installed().names(kind) if name.startswith(incomplete)
    ]


def _pipeline(flag: str, metavar: str, help: str, kind: str = "") -> Any:
    completion = names_of(kind or flag.removeprefix("--")) if metavar == "NAME" else None
    return typer.Option(flag, metavar=metavar, help=help, rich_help_panel="Pipeline", autocompletion=completion)


def _data(flag: str, metavar: str, help: str, **more: Any) -> Any:
    return typer.Option(flag, metavar=metavar, help=help, rich_help_panel="Data", **more)


Method = Annotated[str | None, _pipeline("--method", "NAME", "A complete pipeline, which other flags override.")]
Preprocess = Annotated[
    list[str] | None, _pipeline("--preprocess", "NAME", "A preprocessor; repeat for several.", "preprocessor")
]
Feature = Annotated[str | None, _pipeline("--feature", "NAME", "What describes each image.")]
Coder = Annotated[str | None, _pipeline("--coder", "NAME", "The coder for every open slot that can take it.")]
Learner = Annotated[str | None, _pipeline("--learner", "NAME", "The learner for every open slot that can take it.")]
Classifier = Annotated[str | None, _pipeline("--classifier", "NAME", "The decision rule.")]
Settings = Annotated[
    list[str] | None,
    _pipeline("--set", "PATH=VALUE", "An option, as in feature.size=24x21. `faceplug plugins NAME` lists them."),
]
Plugins = Annotated[list[Path] | None, _pipeline("--plugin", "FILE.py", "A loose plugin file to run and use.")]
Dataset = Annotated[
    str | None,
    _data(
        "--dataset", "NAME|PATH", "A folder, archive, CSV list, .mat or .npz file, or a name. Default: synthetic faces."
    ),
]
Label = Annotated[str, _data("--label", "ATTRIBUTE", "What to recognise, such as person or expression.")]
Protocol = Annotated[
    str,
    _data(
        "--protocol",
        "PROTOCOL",
        "first:N, random:N, random:SHARE, kfold:K, leave-one-out, leave-person-out, "
        "reference:N, one-per-cell, or the data set's own.",
    ),
]
Where = Annotated[list[str] | None, _data("--where", "ATTRIBUTE=V1,V2", "Keep only the images with these values.")]
Corrupt = Annotated[str | None, _data("--corrupt", "KIND:SHARE", "Damage the test images: noise:0.5 or block:0.3.")]
Repeats = Annotated[int, _data("--repeats", "N", "How often to run the protocol.", min=1)]
Seed = Annotated[int, _data("--seed", "N", "The source of all randomness.", min=0)]
Jobs = Annotated[int | None, typer.Option("--jobs", metavar="N", min=1, help="Threads. Default: one for each core.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else on stdout.")]


def pairs(flag: str, texts: Iterable[str] | None) -> dict[str, str]:
    """The `NAME=VALUE` arguments of a repeated flag."""
    found = {}
    for text in texts or ():
        name, equals, value = text.partition("=")
        if not equals or not name.strip():
            raise FaceplugError(f"{flag} takes NAME=VALUE, not {text!r}.")
        found[name.strip()] = value.strip()
    return found


def load_plugins(files: Iterable[Path] | None) -> None:
    for file in files or ():
        installed().add_file(file)
