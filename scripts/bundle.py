"""bundle.py WHEEL ENVIRONMENT FOLDER

Puts the libraries that a wheel takes from a conda environment into it, and writes it to FOLDER as a manylinux wheel
and, without its Python part, as an archive.

`auditwheel repair` cannot do this, as it never bundles libstdc++, and we need a newer one than old systems have. It
only checks the result.
"""

import json
import re
import shutil
import struct
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from typing import Any

from elftools.elf.elffile import ELFFile
from elftools.elf.hash import ELFHashTable

PLATFORM = "manylinux_2_28_x86_64"
# Our binaries name the system's, so the loader finds that first, and exceptions have one unwinder. The bundled one only
# adds the arithmetic that Highway needs.
UNWINDER = "libgcc_s.so.1"

# The newest versions of the C++ runtime that the platform has, and our names, of the same length, for later ones.
RUNTIME_VERSIONS = {"GLIBCXX": ((3, 4, 24), "OURSCXX"), "CXXABI": ((1, 3, 11), "OURABI"), "GCC": ((7, 0, 0), "OUR")}


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def is_binary(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def find_libraries(binaries: list[Path], environment: Path) -> dict[str, Path]:
    """By the name that they are asked for."""
    names = set(re.findall(r"(\S+) =>", run("ldd", *binaries))) - {path.name for path in binaries}
    return {name: (environment / "lib" / name).resolve() for name in names if (environment / "lib" / name).exists()}


def private_name(name: str) -> str:
    """A process has one library of each name, and the host's may be another version."""
    return name.replace(".so", "-stripunpack.so", 1)


def weaken_unique_symbols(path: Path) -> None:
    """The loader shares these between all libraries of a process. Two libstdc++ would then mix up their locales."""
    data = bytearray(path.read_bytes())
    with path.open("rb") as file:
        table = ELFFile(file).get_section_by_name(".dynsym")
        assert table is not None
        start, size, step = (table[key] for key in ("sh_offset", "sh_size", "sh_entsize"))
    unique, weak, info = 10, 2, 4
    for place in range(start + info, start + size, step):
        if data[place] >> 4 == unique:
            data[place] = weak << 4 | data[place] & 0xF
    path.write_bytes(data)


def private_version(name: str) -> str:
    family, _, number = name.partition("_")
    if family not in RUNTIME_VERSIONS or not re.fullmatch(r"[\d.]+", number):
        return name
    newest, ours = RUNTIME_VERSIONS[family]
    return name if tuple(map(int, number.split("."))) <= newest else f"{ours}_{number}"


def rename_new_versions(path: Path, bundled: set[str]) -> None:
    """What the platform's C++ runtime lacks then always comes from the bundled one, and the rest may be the host's."""
    data = bytearray(path.read_bytes())
    with path.open("rb") as file:
        elf = ELFFile(file)

        def rename(section: Any, name: str, name_offset: int, hash_place: int) -> None:
            if (private := private_version(name)) != name:
                start = elf.get_section(section["sh_link"])["sh_offset"] + name_offset
                data[start : start + len(name)] = private.encode()
                struct.pack_into("<I", data, hash_place, ELFHashTable.elf_hash(private))

        for section in elf.iter_sections("SHT_GNU_verdef"):
            place = section["sh_offset"]
            for version, names in section.iter_versions():
                own = next(names)
                rename(section, own.name, own["vda_name"], place + 8)
                place += version["vd_next"]
        for section in elf.iter_sections("SHT_GNU_verneed"):
            place = section["sh_offset"]
            for library, versions in section.iter_versions():
                entry = place + library["vn_aux"]
                for version in versions if library.name in bundled else []:
                    rename(section, version.name, version["vna_name"], entry)
                    entry += version["vna_next"]
                place += library["vn_next"]
    path.write_bytes(data)


def relink(binary: Path, tree: Path, bundled: set[str]) -> None:
    up = "/".join(["$ORIGIN", *[".."] * len(binary.parent.relative_to(tree).parts)])
    needed = run("patchelf", "--print-needed", binary).split()
    for name in bundled & set(needed):
        run("patchelf", "--replace-needed", name, private_name(name), binary)
    # Unlike a RUNPATH, an RPATH comes before LD_LIBRARY_PATH.
    run("patchelf", "--force-rpath", "--set-rpath", f"{up}/lib:{up}/lib/stripunpack:{up}/lib/bundled", binary)
    rename_new_versions(binary, set(map(private_name, bundled)))


def copy_licences(files: set[Path], environment: Path, folder: Path) -> None:
    for record in environment.glob("conda-meta/*.json"):
        package = json.loads(record.read_text())
        if files & {environment / name for name in package["files"]}:
            target = folder / f"{package['name']}-{package['version']}"
            target.mkdir(parents=True)
            (target / "ORIGIN").write_text(f"{record.stem} of conda-forge, under: {package['license']}\n")
            installed = [environment / name for name in package["files"] if name.startswith("share/licenses/")]
            for text in [*Path(package["link"]["source"]).glob("info/licenses/**/*"), *installed]:
                if text.is_file():
                    shutil.copy(text, target)


def bundle(tree: Path, environment: Path) -> None:
    ours = [path for path in tree.rglob("*") if path.is_file() and is_binary(path)]
    libraries = find_libraries(ours, environment)
    (tree / "lib/bundled").mkdir()
    for name, source in libraries.items():
        copy = Path(shutil.copy(source, tree / "lib/bundled" / private_name(name)))
        run("strip", "--strip-unneeded", copy)
        run("patchelf", "--set-soname", private_name(name), copy)
        weaken_unique_symbols(copy)
    (cuda_runtime,) = tree.glob("lib/libcudart.so.*")
    for binary in set(ours) - {cuda_runtime}:
        relink(binary, tree, set(libraries) - {UNWINDER})
    for binary in (tree / "lib/bundled").iterdir():
        relink(binary, tree, set(libraries))
    carried = {*libraries.values(), (environment / "lib" / cuda_runtime.name).resolve()}
    copy_licences(carried, environment, tree / "share/stripunpack/licences")


def main(wheel: Path, environment: Path, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        run("wheel", "unpack", wheel, "--dest", scratch)
        (unpacked,) = Path(scratch).iterdir()
        tree = unpacked / "stripunpack"
        bundle(tree, environment)
        run("wheel", "pack", unpacked, "--dest-dir", scratch)
        tagged = Path(scratch, run("wheel", "tags", "--platform-tag", PLATFORM, Path(scratch, wheel.name)).strip())

        verdict = " ".join(run("auditwheel", "show", tagged).split())
        oldest = re.search(r'consistent with the following platform tag: "manylinux_2_(\d+)_', verdict)
        if oldest is None or int(oldest[1]) > 28:
            sys.exit(f"{tagged.name} does not keep to its tag: {verdict}")
        print(shutil.copy(tagged, folder))

        name = f"{unpacked.name}-linux-x86_64"
        with tarfile.open(folder / f"{name}.tar.gz", "w:gz") as archive:
            for part in "bin", "include", "lib", "share":
                archive.add(tree / part, f"{name}/{part}")
        print(folder / f"{name}.tar.gz")


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
