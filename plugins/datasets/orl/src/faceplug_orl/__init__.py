"""The ORL faces: from a user's copy, or downloaded once and checked."""

import hashlib
import tempfile
from pathlib import Path

import attrs

import faceplug
from faceplug import Citation, FaceplugError, FaceSet, Sample, Source, option

FACEPLUG_API = 1

URL = "https://www.cl.cam.ac.uk/research/dtg/attarchive/pub/data/att_faces.zip"
# Of the decoded pixels in natural order, so that a repacked archive passes too.
PIXELS_SHA256 = "2e4844a9f4fa4397058f69d6208047170f2e9d399cda18b55c1e8d28f0a83431"

_NAMES = [(f"s{person}", f"{shot}.pgm") for person in range(1, 41) for shot in range(1, 11)]
_TIMEOUT = 10  # seconds without an answer


@attrs.frozen
class Orl(faceplug.Dataset):
    """The ORL (AT&T) faces: 40 people, 10 grey images each. Downloaded on first use."""

    name = "orl"
    priority = 1
    downloads = True
    citations = (
        Citation(
            "Samaria, F. and Harter, A.",
            1994,
            "Parameterisation of a stochastic model for human face identification",
            "IEEE Workshop on Applications of Computer Vision",
        ),
    )

    url: str = option(URL, "Where to download the archive.")
    cache: Path | None = option(None, "The folder that keeps the download; none means the user's cache folder.")

    @classmethod
    def recognises(cls, source: Source) -> bool:
        return [file.name.parts[-2:] for file in source.images] == _NAMES

    def read(self, source: Source) -> FaceSet:
        if not self.recognises(source):
            raise FaceplugError(f"{source.path} does not hold ORL's 400 images, s1/1.pgm to s40/10.pgm, and no others.")
        samples = [Sample(str(file.name), file.content, {"person": file.name.parent.name}) for file in source.images]
        return FaceSet(samples, passed_over=source.entry_count - len(samples))

    def fetch(self) -> FaceSet:
        import pooch

        archive = (self.cache or pooch.os_cache("faceplug")).expanduser() / "att_faces.zip"
        try:
            if archive.exists():
                return self._checked(archive)
            archive.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=archive.parent) as scratch:
                download = Path(scratch, archive.name)
                pooch.HTTPDownloader(timeout=_TIMEOUT)(self.url, download, None)
                faces = self._checked(download)
                download.replace(archive)
                return faces
        except (OSError, FaceplugError) as error:
            cause = f"{archive} is damaged; delete it" if archive.exists() else "ORL could not be downloaded"
            raise FaceplugError(
                f"{cause} ({error}). Get it from {self.url} and pass the zip or its folder: --dataset PATH."
            ) from error

    def _checked(self, archive: Path) -> FaceSet:
        faces = self.read(Source(archive))
        pixels = b"".join(faceplug.read_image(sample.image).tobytes() for sample in faces.samples)
        if hashlib.sha256(pixels).hexdigest() != PIXELS_SHA256:
            raise FaceplugError("its pixels are not ORL's")
        return faces


@faceplug.hookimpl
def faceplug_datasets() -> list[type[faceplug.Dataset]]:
    return [Orl]
