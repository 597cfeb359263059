import gzip

import h5py
import numpy as np
import pytest


def test_the_seed_alone_decides_the_events(stripunpack, tmp_path):
    common = ["--events", 5, "--feds", 9, "--mode", "mixed", "--damage", 0.2]
    stripunpack("generate", "a.bin", *common, "--threads", 1)
    stripunpack("generate", "b.bin", *common, "--threads", 4, "--events-per-launch", 2)
    stripunpack("generate", "c.bin", *common, "--seed", 2)
    a, b, c = ((tmp_path / name).read_bytes() for name in ["a.bin", "b.bin", "c.bin"])
    assert a == b != c


def test_default_events_resemble_a_recorded_collision(stripunpack, tmp_path):
    stripunpack("generate", "a.raw", "--events", 1)
    assert (tmp_path / "a.raw").stat().st_size == pytest.approx(402_000, rel=0.05)
    assert len(stripunpack("dump", "digis", "a.raw").stdout.splitlines()) == pytest.approx(151_000, rel=0.05)


def test_raw_modes_have_the_noise_of_the_conditions(stripunpack, generated):
    stripunpack("generate", "a.raw", "--events", 40, "--feds", 1, "--mode", "virgin_raw", "--occupancy", 0)
    _, _, channel, _, adc = np.array(stripunpack("dump", "digis", "a.raw").stdout.split(), int).reshape(-1, 5).T
    with h5py.File(generated / "conditions.h5") as file:
        rows = np.flatnonzero(file["fed"][:] == 50)
        noise = file["noise"][rows][np.argsort(file["channel"][rows])]
    values = adc[channel < len(noise)].reshape(40, -1, 128)
    measured = (values - values.mean(axis=2, keepdims=True)).std(axis=0, ddof=1).ravel()
    slope, offset = np.polyfit(noise.ravel(), measured, 1)
    assert (slope, offset) == pytest.approx((1, 0), abs=0.06)


def test_frd_and_the_toy_layout_hold_the_same_events(stripunpack):
    for name in ["a.raw", "a.bin"]:
        stripunpack("generate", name, "--feds", 20, "--buffer-format", "new", "--damage", 0.5, "--no-frame-damage")
    assert stripunpack("dump", "status", "a.raw").stdout == stripunpack("dump", "status", "a.bin").stdout


@pytest.mark.parametrize("flags", [["--buffer-format", "old_vme"], ["--damage", 1, "--frame-damage"]])
def test_what_frd_cannot_frame_is_refused_and_leaves_no_file(stripunpack, tmp_path, flags):
    assert ".bin" in stripunpack("generate", "a.raw", "--conditions", "c.h5", *flags, status=2).stderr
    assert list(tmp_path.iterdir()) == []


def test_damage_for_frd_spares_the_frames_and_says_so(stripunpack):
    assert ".bin" in stripunpack("generate", "a.raw", "--events", 1, "--damage", 1).stderr
    assert "bad_crc" in stripunpack("dump", "status", "a.raw").stdout


def test_a_file_is_replaced_only_with_force(stripunpack, tmp_path):
    (tmp_path / "a.raw").write_text("precious")
    assert "--force" in stripunpack("generate", "a.raw", "--feds", 1, status=2).stderr
    assert (tmp_path / "a.raw").read_text() == "precious"
    stripunpack("generate", "a.raw", "--feds", 1, "--force")
    assert stripunpack("dump", "digis", "a.raw").stdout


def test_the_detector_has_the_real_shape(stripunpack, generated):
    text = stripunpack("conditions", "show", generated / "conditions.h5").stdout
    assert "36392 on 440 FEDs" in text
    assert "15148: TIB 2724, TID 816, TOB 5208, TEC 6400" in text


def test_its_detids_are_those_of_the_real_modules(generated, shared):
    with gzip.open(shared / "data/conditions/tracker.dat.gz", "rt") as lines:
        real = {int(fields[13]) for fields in map(str.split, list(lines)[::2]) if fields[1] == "2"}
    with h5py.File(generated / "conditions.h5") as file:
        assert set(file["detid"][:].tolist()) == real
