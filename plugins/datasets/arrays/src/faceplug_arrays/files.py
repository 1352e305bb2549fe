"""The arrays in a .npz or .mat file, by name. Nothing is unpickled."""

import math
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import faceplug
from faceplug import FaceplugError

Arrays = dict[str, NDArray[Any]]


def load(path: Path, wanted: Callable[[str], bool]) -> Arrays:
    """Every array's name. Those that are not wanted may come back empty."""
    from scipy.io import loadmat, whosmat
    from scipy.sparse import issparse

    try:
        if path.suffix.lower() == ".npz":
            with zipfile.ZipFile(path) as archive:
                faceplug.check_unpacked_size(path, sum(member.file_size for member in archive.infolist()))
            with np.load(path, allow_pickle=False) as arrays:
                return {name: arrays[name] if wanted(name) else np.empty(0) for name in arrays}
        import h5py

        if h5py.is_hdf5(path):
            return _load_hdf5(path, wanted)
        faceplug.check_unpacked_size(path, sum(math.prod(shape) for _, shape, _ in whosmat(path)))
        found = {name: value for name, value in loadmat(path).items() if not name.startswith("__")}
        return {name: value.toarray() if issparse(value) else np.asarray(value) for name, value in found.items()}
    except (FaceplugError, MemoryError):
        raise
    except Exception as error:  # the readers raise every kind of error on damaged files
        raise FaceplugError(f"{path} cannot be read as plain arrays: {error}") from error


def _load_hdf5(path: Path, wanted: Callable[[str], bool]) -> Arrays:
    """MATLAB 7.3 stores each array with its axes reversed, text as 16-bit numbers, and a cell as references."""
    import h5py
    from scipy.sparse import csc_array

    def value(node: Any) -> NDArray[Any]:
        if "MATLAB_sparse" in node.attrs:
            shape = int(node.attrs["MATLAB_sparse"]), len(node["jc"]) - 1
            faceplug.check_unpacked_size(path, 8 * math.prod(shape))
            matrix = csc_array((node["data"][()], node["ir"][()], node["jc"][()]), shape=shape)
            matrix.check_format()
            return matrix.toarray()
        if not isinstance(node, h5py.Dataset) or node.external or node.is_virtual:  # those would read other files
            return np.empty(0)
        faceplug.check_unpacked_size(path, node.nbytes)
        array = np.asarray(node).T
        if h5py.check_ref_dtype(node.dtype):
            return np.array([value(node.file[cell]).item() for cell in array.ravel()])
        if node.attrs.get("MATLAB_class") in (b"char", "char"):
            return np.array(["".join(map(chr, row)) for row in np.atleast_2d(array).tolist()])
        return array

    with h5py.File(path) as file:
        names = [name for name in file if isinstance(file.get(name, getlink=True), h5py.HardLink) and name[0] != "#"]
        return {name: value(file[name]) if wanted(name) else np.empty(0) for name in names}
