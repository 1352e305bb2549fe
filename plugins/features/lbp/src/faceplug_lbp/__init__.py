"""Histograms of uniform local binary patterns on a grid."""

import attrs
import numpy as np
from attrs.validators import ge

import faceplug
from faceplug import Citation, Floats, Images, Ints, Size, State, Trait, option, use
from faceplug.parallel import map_rows

FACEPLUG_API = 1

_UNIFORM = np.array([(code ^ (code >> 1 | code << 7 & 255)).bit_count() <= 2 for code in range(256)])
_BINS = int(_UNIFORM.sum()) + 1  # all other patterns share the last
_BIN_OF = np.where(_UNIFORM, _UNIFORM.cumsum() - 1, _BINS - 1)


@attrs.frozen
class Lbp(faceplug.Feature):
    """For each cell of a grid, the histogram of uniform 8-neighbour local binary patterns."""

    name = "lbp"
    citations = (
        Citation(
            "Ahonen, T. and Hadid, A. and Pietikäinen, M.",
            2006,
            "Face description with local binary patterns: application to face recognition",
            "IEEE Transactions on Pattern Analysis and Machine Intelligence",
        ),
    )
    gives = frozenset({Trait.PARTS})

    size: Size | None = faceplug.size_option(Size(96, 84))
    radius: int = option(2, "The neighbours' distance, in pixels.", ge(1))
    cells: Size = option(Size(7, 7), "The grid of histograms.")

    def __attrs_post_init__(self) -> None:
        if self.size:
            self._cells(self.size)

    def transform(self, state: State, images: Images) -> Floats:
        cells = self._cells(Size(*images.shape[1:]))
        members = np.repeat(np.bincount(cells.ravel()), _BINS)

        def histograms(batch: Images) -> Floats:
            bins = _BIN_OF[self.patterns(batch)] + _BINS * cells + len(members) * np.arange(len(batch))[:, None, None]
            counts = np.bincount(bins.ravel(), minlength=len(batch) * len(members))
            return (counts.reshape(len(batch), len(members)) / members).astype(np.float32)

        return map_rows(histograms, images, 16, "Binary patterns")

    def parts(self, state: State) -> tuple[int, ...]:
        return (_BINS,) * (self.cells.height * self.cells.width)

    def patterns(self, images: Images) -> Ints:
        """For each pixel with a whole ring of neighbours, a bit for each that is at least as bright.

        scikit-image gives the same codes, an image at a time and ten times as slowly.
        """
        reach, (height, width) = self.radius, images.shape[1:]

        def shifted(down: int, across: int) -> Images:
            return images[:, reach + down : height - reach + down, reach + across : width - reach + across]

        centre = np.ascontiguousarray(shifted(0, 0))
        codes = np.zeros(centre.shape, np.uint8)
        for bit in range(8):
            point = np.round(reach * np.exp(-2j * np.pi * bit / 8), 9)
            # Interpolating differences, and not brightness, keeps a flat area exactly level.
            excess = sum(
                row_share * column_share * (shifted(down, across) - centre)
                for down, row_share in _between(point.imag)
                for across, column_share in _between(point.real)
            )
            codes |= np.greater_equal(excess, 0).view(np.uint8) * np.uint8(1 << bit)
        return codes

    def _cells(self, size: Size) -> Ints:
        inner = [side - 2 * self.radius for side in size]
        if inner[0] < self.cells.height or inner[1] < self.cells.width:
            raise faceplug.FaceplugError(
                f"Images of {size} are too small for {self.cells} cells at radius {self.radius}."
            )
        rows, columns = (np.arange(side) * count // side for side, count in zip(inner, self.cells, strict=True))
        return rows[:, None] * self.cells.width + columns


def _between(position: float) -> list[tuple[int, float]]:
    """The whole positions on either side, with their shares in a linear interpolation."""
    low, beyond = divmod(float(position), 1)
    return [(int(low), 1 - beyond), (int(low) + 1, beyond)] if beyond else [(int(low), 1.0)]


@faceplug.hookimpl
def faceplug_features() -> list[type[faceplug.Feature]]:
    return [Lbp]


@faceplug.hookimpl
def faceplug_methods() -> list[faceplug.Method]:
    return [
        faceplug.Method(
            name="lbph",
            description="Histograms of local binary patterns, matched by chi-square distance.",
            feature=use("lbp"),
            classifier=use("nearest", install="./plugins/classifiers/nearest", metric="chi-square"),
            citations=Lbp.citations,
        )
    ]
