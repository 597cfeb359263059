"""Reads the result files of both writers into the same form."""

import re
from dataclasses import dataclass
from itertools import pairwise

import h5py
import numpy as np


@dataclass
class Results:
    notes: dict
    events: dict
    # For each table, its offsets and columns.
    tables: dict

    def rows(self, table, *names):
        """Each row as a list that begins with its event's index."""
        columns = self.tables[table]
        index = np.repeat(self.events["index"], np.diff(columns["offsets"]).astype(int))
        return [list(row) for row in zip(index.tolist(), *(columns[name].tolist() for name in names), strict=True)]

    def dump(self, kind, prefix=""):
        """The text of `stripunpack dump KIND`; for clusters, that with --barycenter."""
        reasons = self.notes["reasons"].split()
        if kind == "digis":
            rows = self.rows("digis", "fed", "channel", "strip", "adc")
        elif kind == "module-digis":
            rows = self.rows("digis", "detid", "strip", "adc")
        elif kind == "status":
            found = self.rows(prefix + "status", "fed", "channel", "dropped", "reason")
            rows = [[*row, "drop" if dropped else "warn", reasons[reason]] for *row, dropped, reason in found]
        elif kind == "bad-modules":
            rows = [[*row, reasons[reason]] for *row, reason in self.rows("bad_modules", "detid", "pair", "reason")]
        else:
            clusters, amplitudes = self.tables[prefix + "clusters"], self.tables[prefix + "amplitudes"]
            starts = offsets_of(clusters["size"])
            assert starts[clusters["offsets"]].tolist() == amplitudes["offsets"].tolist()
            adcs = [",".join(map(str, amplitudes["adc"][a:b].tolist())) for a, b in pairwise(starts)]
            bits = clusters["barycenter"].astype("<f4").view("<u4")
            found = zip(self.rows(prefix + "clusters", "detid", "first_strip", "charge"), adcs, bits, strict=True)
            rows = [[*row[:3], adc, row[3], f"{center:08x}"] for row, adc, center in found]
        return "".join(" ".join(map(str, row)) + "\n" for row in rows)


def offsets_of(counts):
    return np.concatenate([[0], np.cumsum(counts, dtype=int)])


def read_hdf5(path):
    with h5py.File(path) as file:
        tables = {name: {key: column[:] for key, column in group.items()} for name, group in file.items()}
        return Results(dict(file.attrs), tables.pop("events"), tables)


def read_root(path):
    import uproot  # only where ROOT files are tested

    def snake_case(name):
        return re.sub("(?<!^)([A-Z])", r"_\1", name).lower()

    with uproot.open(path) as file:
        notes = {name: file[name].member("fTitle") for name in ("format", "program", "configuration", "reasons")}
        notes |= {name: file[name].member("fVal") for name in ("version", "complete")}
        arrays = file["Events"].arrays(library="np")
    events = {name: arrays.pop(name) for name in ("run", "event", "index")} | {"lumi": arrays.pop("luminosityBlock")}
    tables = {}
    for name, values in arrays.items():
        row_name, _, column = name.removeprefix("n").partition("_")
        table = tables.setdefault(snake_case(row_name).removesuffix("s") + "s", {})
        table[snake_case(column) or "offsets"] = np.concatenate([*values] or [[]]) if column else offsets_of(values)
    return Results(notes, events, tables)


def read_results(path):
    return read_hdf5(path) if path.suffix == ".h5" else read_root(path)
