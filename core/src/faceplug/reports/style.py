"""What all figures share: a size that fits one column, lines that can be told apart in grey, and plain words."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure

COLUMN = 3.4  # inches
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6f4e9c", "#444444", "#8c6d31", "#a6b51e")
_MARKERS = "os^Dv<>PX*ph"
_DASHES = ("-", "--", "-.", ":")
_STYLE: Any = {
    "text.parse_math": False,  # labels are users' text
    "svg.fonttype": "none",  # so that the browser finds a font for any script
    "svg.hashsalt": "faceplug",
    "pdf.fonttype": 42,
    "font.size": 8,
    "axes.titlesize": 8,
    "legend.fontsize": 7,
    "lines.linewidth": 1.1,
    "lines.markersize": 4,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": "#e6e6e6",
}
_WORDS = {
    "train": "training images per class",
    "corrupt": "corruption",
    "size": "image size",
    "n_atoms": "atoms in the dictionary",
    "n_components": "components",
    "sparsity": "atoms in a code",
    "classifier": "rule",
}


@contextmanager
def style() -> Iterator[None]:
    """Figures are made and rendered inside this."""
    with mpl.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def rendered(figure: Figure, kind: str, creator: str = "faceplug") -> bytes:
    stream = io.BytesIO()
    figure.savefig(stream, format=kind, dpi=200, metadata={"Creator": creator})
    return stream.getvalue()


def line(method: int, variant: int = 0) -> dict[str, Any]:
    """A method has one colour and one marker everywhere. Its variants in a sweep differ in their dashes."""
    return {
        "color": COLOURS[method % len(COLOURS)],
        "marker": _MARKERS[method % len(_MARKERS)],
        "linestyle": _DASHES[(method + variant) % len(_DASHES)],
        "markerfacecolor": "white" if variant // len(_DASHES) % 2 or method // 4 % 2 else None,
    }


def words(path: str) -> str:
    """What an option's path means to a reader, such as "image size" for `feature.size`."""
    name = path.rpartition(".")[2]
    return _WORDS.get(name, re.sub("[_-]", " ", name))
