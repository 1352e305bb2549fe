"""The `faceplug` command."""

import io
import sys
import warnings

import typer
from PIL import Image

from faceplug.cli import authoring, galleries
from faceplug.cli.compare import compare
from faceplug.cli.plugins import plugins
from faceplug.cli.reproduce import reproduce
from faceplug.cli.run import run
from faceplug.cli.terminal import complain
from faceplug.support.errors import FaceplugError

app = typer.Typer(
    help="Face recognition by sparse representation.", no_args_is_help=True, pretty_exceptions_enable=False
)
app.command()(run)
app.command()(compare)
app.command()(reproduce)
app.add_typer(galleries.commands)
app.command()(plugins)
app.add_typer(authoring.commands)


def main() -> None:
    """Run the command. Wrong input or options end it with one message and status 2."""
    warnings.simplefilter("error", Image.DecompressionBombWarning)  # reported as a skipped image
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name that the terminal cannot spell
    try:
        app(prog_name="faceplug")
    except FaceplugError as error:
        complain(f"Error: {error}")
        sys.exit(2)
    except MemoryError as error:
        complain(f"Error: out of memory; use smaller images, fewer atoms or less data. {error}")
        sys.exit(2)
