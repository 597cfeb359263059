"""One event's products. Each array has memory of its own, so keeping it keeps nothing else."""

import os
from dataclasses import dataclass
from functools import cached_property
from itertools import count, takewhile
from types import SimpleNamespace
from typing import Any, NoReturn
from weakref import WeakSet

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._columns import data_frame, lists, read_only, records, require_host
from ._errors import ConfigError
from ._events import EventId

_FIRST_FED = 50
_CHANNELS_PER_FED = 96

REASONS: tuple[str, ...] = tuple(takewhile(bool, map(_core.reason_name, count())))
"""The name of each code in a `Status`. Each name stands once."""

# With `on_gpu`, these are not NumPy's but objects for `cupy.from_dlpack` and `torch.from_dlpack`.
Column8 = NDArray[np.uint8] | Any
Column16 = NDArray[np.uint16] | Any
Column32 = NDArray[np.uint32] | Any


@dataclass(frozen=True, eq=False)
class Digis:
    """Channel `c` has the digis from `channel_offsets[c]` up to `channel_offsets[c + 1]`."""

    fed: NDArray[np.uint16]
    """For each channel, and always on the host, like the next two."""
    channel: NDArray[np.uint16]
    detid: NDArray[np.uint32]
    channel_offsets: Column32
    kind: Column8
    """For each channel: 0 zero-suppressed, 1 scope, 2 virgin raw, 3 processed raw."""
    packing: Column8
    """For each channel: 0 plain 8-bit, 1 topbot, 2 botbot, 3 10-bit, 4 16-bit."""
    strip: Column16
    """Within the module; without conditions, within the channel."""
    adc: Column16

    def to_awkward(self) -> Any:
        """`channels * {fed, channel, detid, digis: var * {strip, adc}}`"""
        require_host("to_awkward()", self.strip)
        digis = lists(self.channel_offsets, records(strip=self.strip, adc=self.adc))
        return records(fed=self.fed, channel=self.channel, detid=self.detid, digis=digis)

    def to_pandas(self) -> Any:
        """A row for each digi: `fed`, `channel`, `detid`, `strip` and `adc`."""
        require_host("to_pandas()", self.strip)
        counts = np.diff(self.channel_offsets)
        places = {name: getattr(self, name).repeat(counts) for name in ("fed", "channel", "detid")}
        return data_frame(**places, strip=self.strip, adc=self.adc)


@dataclass(frozen=True, eq=False)
class Clusters:
    """Module `m` has the clusters from `module_offsets[m]` up to `module_offsets[m + 1]`, and likewise amplitudes."""

    detid: NDArray[np.uint32]
    """For each module, and always on the host."""
    module_offsets: Column32
    first_strip: Column16
    amplitude_offsets: Column32
    amplitudes: Column8

    @cached_property
    def size(self) -> NDArray[np.uint16]:
        """For each cluster, and computed when it is first read, like the next three."""
        require_host("size", self.first_strip)
        return read_only(np.diff(self.amplitude_offsets).astype(np.uint16))

    @property
    def charge(self) -> NDArray[np.uint32]:
        return self._charge_and_barycenter[0]

    @property
    def barycenter(self) -> NDArray[np.float32]:
        """In strips; the middle of strip 0 is 0.5."""
        return self._charge_and_barycenter[1]

    @cached_property
    def signal_to_noise(self) -> NDArray[np.float32]:
        """The charge over the root mean square of noise over gain, on the strips with an amplitude."""
        require_host("signal_to_noise", self.first_strip)
        noise: _core.Calibrations | None = vars(self).get("_noise")
        if noise is None:
            raise ConfigError("signal_to_noise needs the conditions, and these clusters have none")
        return noise.signal_to_noise(self._detids(), self.first_strip, self.amplitude_offsets, self.amplitudes)

    def to_awkward(self) -> Any:
        """`modules * {detid, clusters: var * {first_strip, size, charge, ..., amplitudes: var * uint8}}`"""
        require_host("to_awkward()", self.first_strip)
        clusters = records(**self._columns(), amplitudes=lists(self.amplitude_offsets, self.amplitudes))
        return records(detid=self.detid, clusters=lists(self.module_offsets, clusters))

    def to_pandas(self) -> Any:
        """A row for each cluster: `detid`, `first_strip`, `size`, `charge`, `barycenter` and `signal_to_noise`."""
        require_host("to_pandas()", self.first_strip)
        return data_frame(detid=self._detids(), **self._columns())

    @cached_property
    def _charge_and_barycenter(self) -> tuple[NDArray[np.uint32], NDArray[np.float32]]:
        require_host("charge or barycenter", self.first_strip)
        return _core.charge_and_barycenter(self.first_strip, self.amplitude_offsets, self.amplitudes)

    def _detids(self) -> NDArray[np.uint32]:
        return self.detid.repeat(np.diff(self.module_offsets))

    def _with_noise(self) -> dict[str, NDArray[np.float32]]:
        is_known = vars(self).get("_noise") or "signal_to_noise" in vars(self)
        return {"signal_to_noise": self.signal_to_noise} if is_known else {}

    def _columns(self) -> dict[str, Any]:
        names = "first_strip", "size", "charge", "barycenter"
        return {name: getattr(self, name) for name in names} | self._with_noise()

    def __getstate__(self) -> dict[str, Any]:
        """`signal_to_noise` goes into a pickle in place of the conditions, which are far larger."""
        require_host("a pickle", self.first_strip)
        return {name: getattr(self, name) for name in Clusters.__annotations__} | self._with_noise()


@dataclass(frozen=True, eq=False)
class Status:
    """What was dropped or warned about, as indices into `REASONS`; 0 for nothing."""

    feds: Column8
    """By FED id - 50."""
    channels: Column8
    """By FED id - 50, and FED channel."""


@dataclass(frozen=True)
class _Copied:
    """Stands for `_core.Arrays` in a result that has all its products already."""

    names: list[str]
    lost: dict[int, str] | None

    def products(self) -> list[str]:
        return list(self.names)

    def columns(self, product: str) -> NoReturn:
        raise ConfigError(f"this result has no {product}")

    def layout(self) -> NoReturn:
        self.columns("layout")

    def lost_modules(self) -> dict[int, str]:
        return self.columns("status") if self.lost is None else dict(self.lost)


class Result:
    """A product that was not made raises `ConfigError`."""

    def __init__(self, id: EventId | None, arrays: _core.Arrays, noise: _core.Calibrations | None) -> None:
        self.id = id
        """None for bytes that came without one."""
        self._arrays: _core.Arrays | _Copied = arrays
        self._noise = noise
        if arrays.is_pinned():
            _pinned.add(self)

    @cached_property
    def digis(self) -> Digis:
        digis: Digis = self._product("digis")
        return digis

    @cached_property
    def clusters(self) -> Clusters:
        clusters: Clusters = self._product("clusters")
        return clusters

    @cached_property
    def status(self) -> Status:
        feds, channels = self._arrays.columns("status").values()
        # The library has a second code for bad_channel_length in raw modes. A look-up by name must find those too.
        if isinstance(channels, np.ndarray) and (is_raw := channels == REASONS.index("bad_raw_channel_length")).any():
            channels = read_only(np.where(is_raw, np.uint8(REASONS.index("bad_channel_length")), channels))
        return Status(feds, channels)

    @property
    def products(self) -> list[str]:
        """The names of the attributes that are products, such as "clusters", "medians" or "suppressed"."""
        return self._arrays.products()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self.products:
            raise AttributeError(f"this result has no {name}")
        return vars(self).setdefault(name, self._product(name))

    def _product(self, name: str) -> Any:
        """Columns for each channel or module come with the cabling that says which those are."""
        columns = self._arrays.columns(name)
        if "channel_offsets" in columns:
            inputs, detid, _ = self._arrays.layout()
            fed, channel = np.divmod(inputs, _CHANNELS_PER_FED)
            columns |= {"fed": fed + _FIRST_FED, "channel": channel, "detid": detid}
        if "module_offsets" in columns:
            columns["detid"] = self._arrays.layout()[2]
        known = (kind for kind in (Digis, Clusters) if columns.keys() == kind.__annotations__.keys())
        product = next(known, SimpleNamespace)(**columns)
        if isinstance(product, Clusters):
            vars(product)["_noise"] = self._noise
        return product

    def lost_modules(self) -> dict[int, str]:
        """Why each module has lost data, by detid. Not for results on the GPU."""
        return self._arrays.lost_modules()

    def __getstate__(self) -> dict[str, Any]:
        products = {name: getattr(self, name) for name in self.products}
        for product in products.values():
            for name, column in vars(product).items():
                if not name.startswith("_"):
                    require_host("a pickle", column)
        lost = self.lost_modules() if "status" in products else None
        return {"id": self.id, "_arrays": _Copied(self.products, lost), "_noise": None, **products}


_pinned: WeakSet[Result] = WeakSet()


def _leave_pinned_memory() -> None:
    """A child of `fork` has none of it."""
    for result in list(_pinned):
        vars(result).update(result.__getstate__())
        _pinned.discard(result)


os.register_at_fork(before=_leave_pinned_memory)
