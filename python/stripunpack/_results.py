"""One event's products. Each array has memory of its own, so keeping it keeps nothing else."""

from dataclasses import dataclass
from functools import cached_property
from itertools import count, takewhile
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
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


def _lists(offsets: object, content: Any) -> Any:
    import awkward as ak

    return ak.Array(ak.contents.ListOffsetArray(ak.index.IndexU32(offsets), ak.to_layout(content)))


def _records(**fields: Any) -> Any:
    import awkward as ak

    return ak.zip(fields, depth_limit=1)


def _require_host(array: object) -> None:
    if not isinstance(array, np.ndarray):
        raise ConfigError("Awkward arrays are made of results on the host; leave out on_gpu")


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
        _require_host(self.strip)
        digis = _lists(self.channel_offsets, _records(strip=self.strip, adc=self.adc))
        return _records(fed=self.fed, channel=self.channel, detid=self.detid, digis=digis)


@dataclass(frozen=True, eq=False)
class Clusters:
    """Module `m` has the clusters from `module_offsets[m]` up to `module_offsets[m + 1]`, and likewise amplitudes."""

    detid: NDArray[np.uint32]
    """For each module, and always on the host."""
    module_offsets: Column32
    first_strip: Column16
    amplitude_offsets: Column32
    amplitudes: Column8

    def to_awkward(self) -> Any:
        """`modules * {detid, clusters: var * {first_strip, amplitudes: var * uint8}}`"""
        _require_host(self.first_strip)
        clusters = _records(first_strip=self.first_strip, amplitudes=_lists(self.amplitude_offsets, self.amplitudes))
        return _records(detid=self.detid, clusters=_lists(self.module_offsets, clusters))


@dataclass(frozen=True, eq=False)
class Status:
    """What was dropped or warned about, as indices into `REASONS`; 0 for nothing."""

    feds: Column8
    """By FED id - 50."""
    channels: Column8
    """By FED id - 50, and FED channel."""


class Result:
    """A product that was not made raises `ConfigError`."""

    def __init__(self, id: EventId | None, arrays: _core.Arrays) -> None:
        self.id = id
        """None for bytes that came without one."""
        self._arrays = arrays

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
            channels = np.where(is_raw, np.uint8(REASONS.index("bad_channel_length")), channels)
            channels.flags.writeable = False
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
        return next(known, SimpleNamespace)(**columns)

    def lost_modules(self) -> dict[int, str]:
        """Why each module has lost data, by detid. Not for results on the GPU."""
        return self._arrays.lost_modules()
