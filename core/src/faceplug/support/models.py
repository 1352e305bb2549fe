"""Model files: taken from a folder that the user names or from the cache, or else downloaded once."""

import os
import sys
import tempfile
import threading
from concurrent.futures import Future, wait
from pathlib import Path

import attrs

from faceplug.support.errors import FaceplugError, ModelUnavailableError, cause
from faceplug.support.extras import needs_extra
from faceplug.support.files import file_hash

_PATIENCE = 3.0  # seconds for the hub's first answer

_downloading = threading.Lock()
_failures: dict[str, str] = {}
"""By the address of a file, or of a hub that was silent: why there is no use in asking again."""


@attrs.frozen
class ModelFile:
    """A file of weights on the Hugging Face hub. Declaring one reads and downloads nothing.

    >>> ModelFile("net.onnx", "someone/net", revision="3cc26e...", sha256="8f2383...").path()  # doctest: +SKIP

    Attributes:
        name: the file's name, in the repository and on the user's disk.
        repository: `owner/name` on the hub.
        revision: the full hash of a commit there.
        sha256: the file's checksum, in hexadecimal. A file with another is never used.
    """

    name: str
    repository: str
    revision: str
    sha256: str

    @property
    def url(self) -> str:
        """Where a browser can get the file."""
        return f"{_hub()}/{self.repository}/resolve/{self.revision}/{self.name}"

    def path(self) -> Path:
        """The file in the folder `FACEPLUG_MODELS`, or else in the user's cache, where it is downloaded if need be.

        A download is announced on stderr. One that fails is not tried again in this process, but the two folders are
        searched on every call. Several threads may call this at once.

        Raises:
            ModelUnavailableError: if the file cannot be had, or if the one in `FACEPLUG_MODELS` is another.
        """
        folder = os.environ.get("FACEPLUG_MODELS")
        if folder and (given := Path(folder, self.name).expanduser().absolute()).is_file():
            if not self._is(given):
                raise ModelUnavailableError(
                    f"{given} is damaged or is another model: its SHA-256 is not {self.sha256}. "
                    f"Replace it with {self.url}"
                )
            return given

        import platformdirs

        cached = platformdirs.user_cache_path("faceplug") / "models" / self.name
        if self._is(cached):
            return cached
        with _downloading:
            if not self._is(cached) and (reason := self._fetch(cached)):  # another thread may have been first
                raise ModelUnavailableError(
                    f"The model file {self.name} is not on this machine, and cannot be downloaded ({reason}). "
                    f"Get it from {self.url} and put it in {cached.parent}, or in a folder that FACEPLUG_MODELS names."
                )
        return cached

    def _is(self, path: Path) -> bool:
        """Whether the file at `path` is this one."""
        try:
            return file_hash(path) == self.sha256
        except (FileNotFoundError, NotADirectoryError):
            return False
        except OSError as error:
            raise ModelUnavailableError(f"The model file {path} cannot be read: {error.strerror}.") from error

    def _fetch(self, target: Path) -> str:
        """Download the file, or say why that fails."""
        if os.environ.get("HF_HUB_OFFLINE", "").upper() in ("1", "ON", "YES", "TRUE"):
            return "HF_HUB_OFFLINE is set"  # the client would say so too, but is slow to import
        if known := _failures.get(_hub()) or _failures.get(self.url):
            return known
        try:
            self._download(target)
        except Exception as error:  # the client passes on the errors of whichever HTTP library its version uses
            reason = cause(error).strip().splitlines()[0].rstrip(".")
            _failures[_hub() if isinstance(error, TimeoutError) else self.url] = reason
            return reason
        return ""

    def _download(self, target: Path) -> None:
        os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
        with needs_extra("hub", "A download"):
            from huggingface_hub import constants, hf_hub_download
        constants.HF_HUB_DISABLE_TELEMETRY = True  # in case the program had imported the client already

        size = _size_on_hub(self.url)
        megabytes = f" ({size / 1e6:.1f} MB)" if size else ""
        target.parent.mkdir(parents=True, exist_ok=True)
        print(f"Downloading {self.name}{megabytes} from {_hub()}/{self.repository} to {target.parent}", file=sys.stderr)
        # Only a whole, checked file gets the name, so a kill or a second process does no harm.
        with tempfile.TemporaryDirectory(prefix=".download-", dir=target.parent) as scratch:
            got = hf_hub_download(
                self.repository, self.name, revision=self.revision, local_dir=scratch, endpoint=_hub(), token=False
            )
            if not self._is(Path(got)):
                raise FaceplugError(f"the SHA-256 of what arrived is not {self.sha256}")
            Path(got).replace(target)


def _hub() -> str:
    return (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")


def _size_on_hub(url: str) -> int | None:
    """Ask once, briefly. A download would retry for minutes on a dead network before it gave up."""
    from huggingface_hub import get_hf_file_metadata

    answer: Future[int | None] = Future()

    def ask() -> None:
        try:
            answer.set_result(get_hf_file_metadata(url, token=False, timeout=2 * _PATIENCE).size)
        except Exception as error:  # raised again in the caller's thread
            answer.set_exception(error)

    # The client's timeout does not cover looking up the host's name, and starts again for each of its addresses.
    threading.Thread(target=ask, daemon=True).start()
    if not wait([answer], _PATIENCE).done:
        raise TimeoutError(f"no answer in {_PATIENCE:g} seconds")
    return answer.result()
