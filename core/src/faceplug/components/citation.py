"""The work that a component, method or data set comes from."""

import attrs


@attrs.frozen
class Citation:
    """One publication. `authors` is in BibTeX's form: "Wang, G. and Guo, H.", or empty if unknown."""

    authors: str
    year: int | None
    title: str
    venue: str = ""

    def __str__(self) -> str:
        year = f" ({self.year})" if self.year else ""
        credit = f"{self.authors}{year}: " if self.authors else ""
        return f"{credit}{self.title}{'' if self.title.endswith('?') else '.'} {self.venue}".strip()
