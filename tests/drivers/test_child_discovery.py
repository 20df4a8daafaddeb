"""Finding the libraries that a driver's child may be given."""

import json
import os
import sys
from pathlib import Path

import pytest

from wavemill.config import drivers

ELF = Path(sys.executable).read_bytes()[:64]


@pytest.fixture
def find(tmp_path, monkeypatch):
    def run(**variables):
        with monkeypatch.context() as patch:
            patch.delenv("VK_DRIVER_FILES")
            for name, path in variables.items():
                patch.setenv(name, str(tmp_path / path))
            return drivers.installed_drivers.__wrapped__()

    return run


def install(manifest, spelling, library, content=ELF):
    for path, data in ((manifest, json.dumps({"ICD": {"library_path": spelling}}).encode()), (library, content)):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)


def test_only_usable_manifests_count(tmp_path, find):
    folder = tmp_path / "icd.d"
    install(folder / "radeon_icd.i686.json", "./32.so", folder / "32.so", ELF[:4] + bytes([3 - ELF[4]]) + ELF[5:])
    install(folder / "radeon_icd.x86_64.json", "./64.so", folder / "64.so")
    install(folder / "nvidia_icd.json", "libbare.so.0", tmp_path / "lib/libbare.so.0")
    install(folder / "gone_icd.json", "./gone.so", folder / "other.so")
    (folder / "broken_icd.json").write_text("[")
    found = find(VK_DRIVER_FILES="icd.d", LD_LIBRARY_PATH="lib")
    names = {name: os.path.basename(driver.library) for name, driver in found.items()}
    assert names == {"radeon": "64.so", "radv": "64.so", "nvidia": "libbare.so.0"}


def test_the_users_own_folders_come_before_the_systems(tmp_path, find):
    install(tmp_path / "data/vulkan/icd.d/radeon_icd.json", str(tmp_path / "own.so"), tmp_path / "own.so")
    install(tmp_path / "radeon_icd.json", "./added.so", tmp_path / "added.so")
    assert find(XDG_DATA_HOME="data")["radv"].library == str(tmp_path / "own.so")
    assert find(XDG_DATA_HOME="data", VK_ADD_DRIVER_FILES="radeon_icd.json")["radv"].library.endswith("added.so")


def test_the_identity_follows_what_decides_the_figures(tmp_path, find, monkeypatch):
    def identities(folder, content):
        install(tmp_path / folder / "radeon_icd.json", "./a.so", tmp_path / folder / "a.so", content)
        found = find(VK_DRIVER_FILES=folder)
        return found["radv"].identity, found["radeon"].identity

    long = ELF + bytes(9000)
    chips, device = identities("a", long)
    assert identities("elsewhere", long) == (chips, device)
    assert {chips, device}.isdisjoint(identities("rebuilt", long + b"1"))
    monkeypatch.setattr(drivers, "_devices", lambda: b"another card")
    assert [found == earlier for found, earlier in zip(identities("a", long), (chips, device), strict=True)] == [
        True,
        False,
    ]
    monkeypatch.setattr(drivers, "setup_identity", lambda: "other code")
    assert identities("a", long)[0] != chips
