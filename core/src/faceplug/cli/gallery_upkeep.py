"""`faceplug gallery list`, `remove`, `audit` and `refit`."""

from pathlib import Path
from typing import Annotated

import attrs
import typer

from faceplug.cli import flags
from faceplug.cli.terminal import print_json, print_table, progress_display, say
from faceplug.gallery import Gallery, Summary
from faceplug.gallery.audit import ENOUGH_PHOTOS

commands = typer.Typer(help="Look after a gallery.", no_args_is_help=True)

GalleryFile = Annotated[Path, typer.Argument(help="The gallery's file.")]


@commands.command("list")
def list_people(gallery: GalleryFile, as_json: flags.Json = False) -> None:
    """List the enrolled people."""
    summary = Gallery(gallery).summary()
    if not as_json:
        print_table(((name, len(files)) for name, files in summary.people.items()), ("person", "photos"))
    _print(summary, as_json)


@commands.command()
def remove(
    gallery: GalleryFile,
    people: Annotated[list[str], typer.Argument(help="Whom to remove.")],
    photos: Annotated[
        list[str] | None,
        typer.Option("--photo", metavar="FILE", help="Remove only this photo of theirs, as audit names it."),
    ] = None,
    plugins: flags.Plugins = None,
    jobs: flags.Jobs = None,
    as_json: flags.Json = False,
) -> None:
    """Delete people's faces and names, and fit every stage afresh without them."""
    flags.load_plugins(plugins)
    with progress_display():
        summary = Gallery(gallery, jobs=jobs).remove(*people, files=photos or ())
    if not as_json:
        say(f"Removed {', '.join(photos or people)}.")
    _print(summary, as_json)


@commands.command()
def audit(
    gallery: GalleryFile, plugins: flags.Plugins = None, jobs: flags.Jobs = None, as_json: flags.Json = False
) -> None:
    """Find duplicates, probable wrong labels and people with too few photos."""
    flags.load_plugins(plugins)
    with progress_display():
        found = Gallery(gallery, jobs=jobs).audit()
    if as_json:
        print_json(attrs.asdict(found))
        return
    lines = [
        *("Duplicates: " + ", ".join(f"{one.file} ({one.person})" for one in group) for group in found.duplicates),
        *(
            f"Probable wrong label: {one.photo.file} is enrolled as {one.photo.person}, "
            f"but looks more like {one.resembles} (score {one.score:.3g})"
            for one in found.wrong_labels
        ),
        *(f"Too few photos: {name} has {count} of {ENOUGH_PHOTOS}" for name, count in found.too_few_photos.items()),
    ]
    for line in lines or ["No duplicates, no probable wrong labels, and nobody with too few photos."]:
        say(line)


@commands.command()
def refit(
    gallery: GalleryFile,
    method: flags.Method = None,
    settings: flags.Settings = None,
    plugins: flags.Plugins = None,
    jobs: flags.Jobs = None,
    as_json: flags.Json = False,
) -> None:
    """Fit every stage afresh from the stored faces, with another method or other options if given."""
    flags.load_plugins(plugins)
    with progress_display():
        summary = Gallery(gallery, jobs=jobs).refit(method, flags.pairs("--set", settings))
    _print(summary, as_json)


def print_outlook(summary: Summary) -> None:
    photos = sum(map(len, summary.people.values()))
    say(f"In the gallery: people {len(summary.people)}, photos {photos}, method {summary.method}")
    say(str(summary.calibration))
    if summary.refit_advised:
        say("Most photos came after the feature was fitted: `faceplug gallery refit` would help.")


def _print(summary: Summary, as_json: bool) -> None:
    if as_json:
        print_json(attrs.asdict(summary))
    else:
        print_outlook(summary)
