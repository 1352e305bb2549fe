"""Users' text stays text, in each format."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable

_LATEX = {
    **{mark: f"\\{mark}" for mark in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", '"': "''"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}", "*": "{*}"},
}


def one_line(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def latex(text: str) -> str:
    """Plain accented letters compile anywhere. Other scripts need XeTeX or LuaTeX, so pdfTeX gets their numbers."""

    def spelled(mark: str) -> str:
        if mark.isascii():
            return _LATEX.get(mark, mark)
        if re.fullmatch(
            "[a-zA-Z][\u0300-\u0304\u0306-\u0308\u030a-\u030c\u0327]|[øØßæÆœŒłŁ]", unicodedata.normalize("NFD", mark)
        ):
            return mark
        return rf"\ifdefined\Umathchar {mark}\else U+{ord(mark):04X}\fi{{}}"

    return "".join(map(spelled, one_line(text)))


def markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", one_line(text))


def spreadsheet(rows: Iterable[Iterable[object]]) -> str:
    """CSV, with the mark that tells Excel it is UTF-8. Text that would be read as a formula gets an apostrophe."""
    stream = io.StringIO()
    for row in rows:
        csv.writer(stream).writerow(
            f"'{cell}" if isinstance(cell, str) and re.match(r"\s*[=+\-@]|[\t\r]", cell) else cell for cell in row
        )
    return "\ufeff" + stream.getvalue()
