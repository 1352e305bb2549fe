"""The work that a component, method or data set comes from."""

import attrs


@attrs.frozen
class Citation:
    """One publication. `authors` is in BibTeX's form: "Wang, G. and Guo, H."."""

    authors: str
    year: int | None
    title: str
    venue: str = ""

    def __str__(self) -> str:
        year = f" ({self.year})" if self.year else ""
        return f"{self.authors}{year}: {self.title}. {self.venue}".strip()
