import hashlib
import json
import os
import subprocess
import sys

import pytest
from helpers.paths import FORMATS, ROOT


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([], 2, "no command is given"),
        (["dunp"], 2, "did you mean 'dump'"),
        (["conditions"], 2, "subcommand is required"),
        (["dump", "digis"], 2, "FILE is required"),
        (["dump", "digi", "a.raw"], 2, "did you mean 'digis'"),
        (["dump", "digis", "a.raw", "--backend", "gpu"], 2, "--backend: options: backend: 'gpu' is not valid"),
        (["dump", "digis", "a.raw", "--frobnicate"], 2, "--frobnicate"),
        (["dump", "digis", "missing.raw"], 3, "missing.raw: cannot open: No such file"),
        (["dump", "digis", "."], 3, "is a folder"),
        (["dump", "digis", ROOT / "LICENSE"], 3, "LICENSE"),
        (["dump", "module-digis", "a.raw"], 2, "modules need a cabling"),
        (["validate", "a.raw", "--skip", 10], 2, "there was no event to validate"),
        (["bench", "a.raw", "--cases", "cpu-cluster"], 2, "no case can run"),
        (["dump", "digis", "missing.raw", "--summary", "a.raw"], 2, "a.raw exists and is no summary"),
        (["generate", "b.raw", "--conditions", "./b.raw"], 2, "is also another output"),
        (["generate", "b.raw", "--conditions", "c.h5", "--summary", "c.h5"], 2, "is also another output"),
        (["run", "missing.yaml"], 3, "missing.yaml"),
        (["bench", "a.raw", "--cases", "fastest"], 2, "no case has 'fastest'"),
    ],
)
def test_wrong_usage_names_its_cause(stripunpack, tmp_path, generated, arguments, status, message):
    (tmp_path / "a.raw").symlink_to(generated / "events.raw")
    done = stripunpack(*arguments, status=status)
    assert message in done.stderr
    assert done.stdout == ""


def test_cuda_never_falls_back_and_auto_says_why_it_does(stripunpack, generated):
    hidden = {"env": {**os.environ, "CUDA_VISIBLE_DEVICES": ""}}
    command = ["dump", "status", generated / "events.raw"]
    assert "no GPU is usable" in stripunpack(*command, "--backend", "cuda", status=4, **hidden).stderr
    assert "the back end is cpu, because no GPU is usable" in stripunpack(*command, **hidden).stderr


def test_a_job_that_cannot_start_replaces_the_summary_of_the_one_before(stripunpack, tmp_path, generated):
    stripunpack("dump", "status", generated / "events.raw", "--summary", "s.json")
    stripunpack("dump", "status", "missing.raw", "--summary", "s.json", status=3)
    assert json.loads((tmp_path / "s.json").read_text())["exit_status"] == 3


def test_help_comes_from_the_parameters(stripunpack):
    text = " ".join(stripunpack("dump", "--help").stdout.split())
    assert "--max-size integer a wider cluster is discarded whole (0..65535; default 768)" in text
    assert "--crc,--no-crc" in text


def test_info_reports_every_kernel(stripunpack, gpu):
    lines = stripunpack("info").stdout.splitlines()
    for kernel in ["locate", "decode", "suppress", "cluster from raw", "gather"]:
        assert any(line.startswith(kernel) and line.endswith("%") for line in lines)


def test_output_does_not_depend_on_streams_threads_or_batches(stripunpack, generated, backend):
    stripunpack("generate", "in.bin", "--events", 6, "--feds", 10, "--mode", "mixed", "--damage", 0.3)
    command = ["dump", "clusters", *["in.bin"] * 20, "--conditions", generated / "conditions.h5"]
    expected = stripunpack(*command, "--backend", "reference", "--streams", 1).stdout
    assert expected.splitlines()[-1].startswith("119 ")
    for streams, batch in [(1, 1), (2, 7), (8, 1), (8, 3)]:
        flags = ["--backend", backend, "--streams", streams, "--threads", streams, "--events-per-launch", batch]
        digests = [hashlib.sha256(text.encode()).digest() for text in (stripunpack(*command, *flags).stdout, expected)]
        assert digests[0] == digests[1]


def test_a_persistent_fault_is_logged_once_and_counted_exactly(stripunpack, tmp_path, backend):
    event = b"\xff" * 8 + (8).to_bytes(8, "little") + (77).to_bytes(4, "little") + bytes(8)
    (tmp_path / "in.bin").write_bytes(event * 10_000)
    (tmp_path / "cabling.txt").write_text("77 0 1000 0")
    flags = ["--conditions", "cabling.txt", "--backend", backend, "--summary", "s.json"]
    # The counts are added up when the streams have gone, so freed memory is overwritten here.
    spoiling = os.environ | {"GLIBC_TUNABLES": "glibc.malloc.tcache_count=0:glibc.malloc.perturb=165"}
    done = stripunpack("dump", "bad-modules", "in.bin", *flags, env=spoiling)
    assert done.stdout.splitlines() == [f"{event} 1000 0 too_short" for event in range(10_000)]
    assert done.stderr.count("FED 77: too_short") == 1
    assert len(done.stderr.splitlines()) < 10
    assert json.loads((tmp_path / "s.json").read_text())["counts"]["digis"] == {"FEDs too_short": 10_000, "digis": 0}


def test_the_summary_counts_digis_and_clusters_that_nothing_reads(stripunpack, tmp_path, generated, backend):
    job = [*[generated / "events.raw"] * 5, "--conditions", generated / "conditions.h5"]
    digis = stripunpack("dump", "module-digis", *job).stdout.count("\n")
    clusters = stripunpack("dump", "clusters", *job, "--summary", "dumped.json", "--backend", backend).stdout.count(
        "\n"
    )
    modules = [{"name": "u", "type": "unpack"}, *({"name": name, "type": "cluster"} for name in "abcde")]
    (tmp_path / "p.yaml").write_text(json.dumps({"source": {"type": "replay"}, "conditions": {}, "modules": modules}))
    stripunpack("run", "p.yaml", *job, "--summary", "s.json", "--backend", backend, "--events-per-launch", 2)
    counts, dumped = (json.loads((tmp_path / name).read_text())["counts"] for name in ("s.json", "dumped.json"))
    assert counts["u"]["digis"] == digis > 0
    assert {counts[name]["clusters"] for name in "abcde"} == {dumped["clusters"]["clusters"]} == {clusters} != {0}


def test_module_digis_are_the_digis_under_their_cabling(stripunpack, tmp_path, generated, backend):
    (tmp_path / "cabling.txt").write_text("".join(f"50 {c} {900 - c // 2} {2 * (c % 2)}\n" for c in range(40)))
    digis = [
        map(int, line.split()) for line in stripunpack("dump", "digis", generated / "events.raw").stdout.splitlines()
    ]
    expected = sorted((e, 900 - c // 2, 512 * (c % 2) + s, adc) for e, fed, c, s, adc in digis if fed == 50 and c < 40)
    done = stripunpack(
        "dump", "module-digis", generated / "events.raw", "--conditions", "cabling.txt", "--backend", backend
    )
    assert [tuple(map(int, line.split())) for line in done.stdout.splitlines()] == expected != []


def test_bench_gives_json_that_the_plot_script_draws(stripunpack, tmp_path, generated):
    flags = ["--conditions", generated / "conditions.h5", "--json", "--backend", "cpu", "--cases", "unpack,reference"]
    text = stripunpack("bench", generated / "events.raw", *flags).stdout
    results = json.loads(text)
    assert [case["name"] for case in results["cases"]] == ["cpu-unpack", "reference-unpack", "reference-cluster"]
    assert results.keys() >= json.loads((FORMATS / "bench-1.json").read_text()).keys()

    plot = [sys.executable, ROOT / "benchmarks/plot.py", "plot.svg", "--streams", FORMATS / "bench-1.json"]
    subprocess.run([*plot, "--occupancy", FORMATS / "bench-1.json"], cwd=tmp_path, check=True)
    assert "pinned-cluster" in (tmp_path / "plot.svg").read_text()
