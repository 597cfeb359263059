"""What all kinds of flat columns share."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import ConfigError

_Array = TypeVar("_Array", bound=NDArray[Any])
_Integer = TypeVar("_Integer", bound=np.integer[Any])


def read_only(array: _Array) -> _Array:
    array.flags.writeable = False
    return array


def integers(name: str, values: ArrayLike, dtype: type[_Integer]) -> NDArray[_Integer]:
    """Unlike a cast, it refuses the values that would change."""
    given = np.asarray(values)
    if given.dtype.kind not in "biuf":
        raise ConfigError(f"{name} must be numbers, and not {given.dtype}")
    with np.errstate(invalid="ignore"):
        cast = given.astype(dtype, copy=False)
    if cast is not given and (changed := given[cast != given]).size:
        raise ConfigError(f"{name} has the value {changed[0]}, which is no whole number in 0..{np.iinfo(dtype).max}")
    return cast


def offsets_of(counts: NDArray[Any], dtype: type[np.integer[Any]] = np.int64) -> NDArray[Any]:
    offsets = np.zeros(len(counts) + 1, dtype)
    np.cumsum(counts, dtype=dtype, out=offsets[1:])
    return read_only(offsets)


def not_on_gpu(what: str) -> ConfigError:
    return ConfigError(f"{what} is made only of results on the host; leave out on_gpu")


def require_host(what: str, array: object) -> None:
    if not isinstance(array, np.ndarray):
        raise not_on_gpu(what)


def lists(offsets: NDArray[Any], content: Any) -> Any:
    """Many of Awkward's functions have kernels only for offsets of 64 bits."""
    import awkward as ak

    return ak.Array(ak.contents.ListOffsetArray(ak.index.Index64(offsets.astype(np.int64)), ak.to_layout(content)))


def records(**fields: Any) -> Any:
    import awkward as ak

    return ak.zip(fields, depth_limit=1)


def data_frame(**columns: NDArray[Any]) -> Any:
    import pandas

    return pandas.DataFrame(columns)
