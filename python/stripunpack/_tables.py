"""Many events as flat columns: the form of result files, which `batches` and `load` give."""

from collections.abc import Mapping
from functools import cache, partial
from typing import Any

import numpy as np

from . import _core
from ._columns import data_frame, lists, not_on_gpu, offsets_of, records, require_host

Columns = dict[str, Any]

_NOT_ON_GPU = {"amplitudes", "bad_modules", "detid", "fed", "channel", "dropped", "reason"}
"""The tables and columns that are laid out on the host."""


class _Named:
    """Gives its entries as attributes and by name. One that is a `partial` is computed when it is first read."""

    def __init__(self, entries: Mapping[str, Any], on_gpu: bool = False) -> None:
        self._entries = dict(entries)
        self._on_gpu = on_gpu

    def _find(self, name: str) -> Any:
        if isinstance(found := self._entries.get(name), partial):
            found = self._entries[name] = found()
        return found

    def _compute_all(self) -> None:
        for name, entry in list(self._entries.items()):
            if isinstance(entry, partial):
                self._find(name)

    def __getitem__(self, name: str) -> Any:
        if not isinstance(name, str):
            raise TypeError(f"a {type(self).__name__} has entries by name, and is not iterated")
        if (found := self._find(name)) is not None:
            return found
        if self._on_gpu and name in _NOT_ON_GPU:
            raise not_on_gpu(name)
        raise KeyError(f"this {type(self).__name__.lower()} has no {name}, only {', '.join(self._entries)}")

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        try:
            return self[name]
        except KeyError as error:
            raise AttributeError(*error.args) from None

    def __contains__(self, name: str) -> bool:
        return name in self._entries

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._entries]

    def __repr__(self) -> str:
        return f"<{type(self).__name__} with {', '.join(self._entries)}>"


class Table(_Named):
    """Columns of equal length. Event `i` has the rows from `offsets[i]` up to `offsets[i + 1]`."""

    def __init__(self, columns: Columns, events: Columns, on_gpu: bool = False) -> None:
        super().__init__(columns, on_gpu)
        self._events = events

    @property
    def columns(self) -> list[str]:
        return [name for name in self._entries if name != "offsets"]

    def to_pandas(self) -> Any:
        """A row for each of this table's, after the `run`, `lumi` and `event` that it belongs to."""
        columns = self._on_host("to_pandas()")
        counts = np.diff(self.offsets) if "offsets" in self else 1
        return data_frame(**{name: self._events[name].repeat(counts) for name in ("run", "lumi", "event")} | columns)

    def to_awkward(self) -> Any:
        """`events * var * {columns}`, or `events * {columns}` for the table `events`."""
        rows = records(**self._on_host("to_awkward()"))
        return lists(self.offsets, rows) if "offsets" in self else rows

    def _on_host(self, what: str) -> Columns:
        columns = {name: self[name] for name in self.columns}
        for column in columns.values():
            require_host(what, column)
        return columns

    def __reduce__(self) -> tuple[Any, ...]:
        return Table, ({name: self[name] for name in self._entries}, self._events)


class _ClusterTable(Table):
    """It has the conditions and amplitudes that `signal_to_noise` is computed from, when that is first read."""

    def __init__(self, columns: Columns, events: Columns, amplitudes: Table, noise: _core.Calibrations) -> None:
        super().__init__(columns | {"signal_to_noise": None}, events)
        self._amplitudes = amplitudes
        self._noise = noise

    def _find(self, name: str) -> Any:
        if name == "signal_to_noise" and self._entries[name] is None:
            offsets, adc = offsets_of(self.size, np.uint32), self._amplitudes.adc
            self._entries[name] = self._noise.signal_to_noise(self.detid, self.first_strip, offsets, adc)
        return super()._find(name)


class Batch(_Named):
    """Some events, with a `Table` for each of a result file's: `events`, `clusters`, `status` and so on."""

    def __init__(self, tables: Mapping[str, Columns], noise: _core.Calibrations | None = None) -> None:
        events = tables["events"]
        super().__init__({name: Table(columns, events) for name, columns in tables.items()})
        if noise and "clusters" in tables:
            self._entries["clusters"] = _ClusterTable(tables["clusters"], events, self.amplitudes, noise)

    @property
    def tables(self) -> list[str]:
        return list(self._entries)

    def __len__(self) -> int:
        """The number of events."""
        return len(self.events.event)


def _gpu_table(product: str, events: Columns, arrays: _core.Arrays, noise: _core.Calibrations | None) -> Table:
    def copied(name: str) -> Any:
        return arrays.columns(product, only=name)[name]

    whole_layout = cache(arrays.layout)

    def layout(part: int) -> Any:
        return whole_layout()[part]

    columns: Columns = {name: partial(copied, name) for name in arrays.column_names(product)}
    if (offsets := arrays.device_offsets(product)) is not None:
        columns["offsets"] = offsets
    if "module_offsets" in columns:
        columns["module_detid"] = partial(layout, 2)
    if "channel_offsets" in columns:
        columns |= {"channel_input": partial(layout, 0), "channel_detid": partial(layout, 1)}
    if product == "clusters" and noise:
        for name in "detid", "size", "charge", "barycenter", "signal_to_noise":
            columns[name] = partial(arrays.measured, name, int(columns["offsets"][-1]), noise)
    return Table(columns, events, on_gpu=True)


class GpuBatch(Batch):
    """Its tables are the products as the GPU has made them. Each column is copied when it is first read."""

    def __init__(self, events: Columns, arrays: _core.Arrays, noise: _core.Calibrations | None) -> None:
        super().__init__({"events": events})
        self._entries |= {name: partial(_gpu_table, name, events, arrays, noise) for name in arrays.products()}
        self._on_gpu = True

    def __reduce__(self) -> tuple[Any, ...]:
        raise not_on_gpu("a pickle")
