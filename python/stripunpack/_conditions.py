"""Cabling and calibrations."""

import atexit
import os
from collections.abc import Iterable, Mapping
from functools import cache, cached_property
from pathlib import Path
from types import MappingProxyType
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._columns import integers
from ._errors import ConfigError, FileError
from ._events import StrPath

context_of = cache(_core.Context)
atexit.register(context_of.cache_clear)
os.register_at_fork(after_in_child=context_of.cache_clear)  # `auto` chooses again there

_CABLING = "fed", "channel", "detid", "pair"
_WIDTHS = {"noise": 256, "gain": 2, "bad": 256, "pedestal": 256}


class Conditions:
    """Cabling and calibrations from any file that `--conditions` takes, loaded for one back end."""

    def __init__(self, path: StrPath, *, backend: str = "auto", device: int = 0) -> None:
        self._choose(backend, device, [Path(path).absolute()])
        self._loaded = _core.Conditions(self._context, path)
        self._provenance = _core.Provenance.read(path)

    def _choose(self, backend: str, device: int, files: list[Path]) -> None:
        self._asked = backend
        self._device = device
        self._files = files
        self._context = context_of(backend, device)

    @classmethod
    def from_arrays(
        cls,
        *,
        fed: ArrayLike,
        channel: ArrayLike,
        detid: ArrayLike,
        pair: ArrayLike,
        noise: ArrayLike | None = None,
        gain: ArrayLike | None = None,
        bad: ArrayLike | None = None,
        pedestal: ArrayLike | None = None,
        bad_modules: ArrayLike = (),
        backend: str = "auto",
        device: int = 0,
    ) -> Self:
        """From what `tables` gives, with a row for each cabled channel. They are checked as those of a file are."""
        given = zip([*_CABLING, *_WIDTHS], [fed, channel, detid, pair, noise, gain, bad, pedestal], strict=True)
        tables = {name: np.asarray(values) for name, values in given if values is not None}
        tables["bad_modules"] = np.asarray(bad_modules)
        made = cls.__new__(cls)
        made.__setstate__((backend, device, [], _core.Provenance(), False, tables))
        return made

    @property
    def backend(self) -> str:
        """Never "auto"."""
        return self._context.backend()

    @cached_property
    def tables(self) -> Mapping[str, NDArray[Any]]:
        """Read-only arrays, named and shaped as in a conditions file. A quantity that is not known is left out."""
        return MappingProxyType(self._copy_tables())

    def only(self, *, feds: Iterable[int] = (), detids: Iterable[int] = ()) -> Self:
        """The conditions of a region: the listed modules, and all that have a channel on a listed FED."""
        region = self.__new__(type(self))
        region._choose(self._asked, self._device, self._files)
        region._context = self._context
        region._provenance = self._provenance
        region._loaded = self._loaded.only(list(feds), list(detids))
        return region

    def save(self, path: StrPath, *, force: bool = False) -> None:
        """Writes an HDF5 conditions file. `force` replaces one that exists, but not the one that these come from."""
        self._loaded.save(self._provenance, path, force, self._files)

    def _require_run(self, run: int) -> None:
        if self._files:
            self._provenance.require_run(run, self._files[0])

    def _copy_tables(self) -> dict[str, NDArray[Any]]:
        return {
            name: values.reshape(-1, _WIDTHS[name]) if name in _WIDTHS else values
            for name, values in self._loaded.to_arrays().items()
            if values.size or name not in _WIDTHS
        }

    def __getstate__(self) -> tuple[Any, ...]:
        """A pickle has the tables and not just a path, and `auto` chooses again where it is loaded."""
        return self._asked, self._device, self._files, self._provenance, self._loaded.is_region(), self._copy_tables()

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        backend, device, files, self._provenance, is_region, tables = state
        self._choose(backend, device, files)
        try:
            self._loaded = _core.Conditions.from_arrays(self._context, is_region, *_flatten(tables))
        except FileError as error:
            raise ConfigError(str(error)) from None


def _flatten(tables: dict[str, NDArray[Any]]) -> list[NDArray[Any]]:
    """The arguments of `_core.Conditions.from_arrays`."""
    rows = tables["fed"].size
    for name, values in tables.items():
        shape = (rows, _WIDTHS[name]) if name in _WIDTHS else (rows,)
        if name != "bad_modules" and values.shape != shape:
            raise ConfigError(f"{name} has the shape {values.shape}; for {rows} channels it must be {shape}")
        if values.dtype.kind not in "biuf":
            raise ConfigError(f"{name} must be numbers, and not {values.dtype}")
    noise, gain, bad, pedestal = (tables.get(name, np.empty(0)) for name in _WIDTHS)
    arrays = (
        np.column_stack([integers(name, tables[name], np.uint32) for name in _CABLING]),
        noise.astype(np.float32, copy=False),
        gain.astype(np.float32, copy=False),
        (bad != 0).view(np.uint8),
        integers("pedestal", pedestal, np.uint16),
        integers("bad_modules", tables["bad_modules"], np.uint32),
    )
    return [array.ravel() for array in arrays]
