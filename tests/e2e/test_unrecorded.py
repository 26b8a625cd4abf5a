"""Files that were patched without a record."""

import hashlib
import json
import zipfile

import pefile
import pytest

from tests.support.lab import linux_ask, linux_ctl
from tools import deps, dlls


def edit_like_the_old_script(path):
    """It clears the write flag and ASLR, and leaves the checksum."""
    image = pefile.PE(data=path.read_bytes(), fast_load=True)
    next(section for section in image.sections if section.Name == b".nv_fatb").Characteristics = dlls.READ_ONLY
    image.OPTIONAL_HEADER.DllCharacteristics &= ~0x40
    path.write_bytes(image.write())


def lose_the_ledger(*flags):
    def edit(path):
        assert linux_ctl("patch", path, *flags, "--data-dir", path.parent / "lost").returncode == 0

    return edit


def patch_and_run_the_old_script(path):
    assert linux_ctl("patch", path).returncode == 0
    edit_like_the_old_script(path)


def unpack(wheel, folder):
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder)


def test_a_real_wheel_gets_its_shipped_bytes_back_and_is_held(tmp_path):
    unpack(next(deps.need("defective-wheel").glob("*.whl")), tmp_path / "site-packages")
    path = tmp_path / "site-packages/ctranslate2/ctranslate2.dll"
    shipped = path.read_bytes()
    assert not any("unrecorded" in file for file in linux_ask("inspect", tmp_path)["files"])
    for edit in (lose_the_ledger(), edit_like_the_old_script):
        edit(path)
        (file,) = linux_ask("inspect", path)["files"]
        assert (file["state"], file["unrecorded"]) == ("healthy", True)
        assert linux_ctl("restore", tmp_path).returncode == 1 and path.read_bytes() != shipped
        assert linux_ctl("restore", "--unrecorded", tmp_path).returncode == 0
        assert path.read_bytes() == shipped
    assert "held" in linux_ask("doctor", tmp_path / "site-packages", "--fix")["fixed"][0]


@pytest.mark.parametrize(
    ("shipped", "edit"),
    [
        (dlls.dll(twin=dlls.WRITABLE), lose_the_ledger()),
        (dlls.dll(twin=dlls.WRITABLE), lose_the_ledger("--clear-aslr")),
        (dlls.dll(twin=dlls.WRITABLE), edit_like_the_old_script),
        (dlls.dll(twin=dlls.WRITABLE), patch_and_run_the_old_script),
        (dlls.dll(flags=dlls.READ_ONLY, twin=dlls.READ_ONLY, signed=True), edit_like_the_old_script),
    ],
    ids=["nvpe", "nvpe-without-aslr", "script", "nvpe-then-script", "script-on-a-healthy-signed-file"],
)
@pytest.mark.parametrize("installer", ["pip", "conda"])
def test_each_edit_is_undone_by_each_installers_record(tmp_path, shipped, edit, installer):
    path = tmp_path / "env/Library/bin/a, b.dll"
    path.parent.mkdir(parents=True)
    path.write_bytes(shipped)
    if installer == "pip":
        wheel = dlls.write_wheel(tmp_path, "gpu", "1", {"a, b.dll": shipped})
        with zipfile.ZipFile(wheel) as archive:
            record = archive.read("gpu-1.dist-info/RECORD").replace(b"a, b.dll", b'"../../Library/bin/a, b.dll"')
        place = tmp_path / "env/Lib/site-packages/gpu-1.dist-info/RECORD"
    else:
        entry = {"_path": "Library/bin/a, b.dll", "sha256": hashlib.sha256(shipped).hexdigest()}
        record, place = (
            json.dumps({"paths_data": {"paths": [entry]}}).encode(),
            tmp_path / "env/conda-meta/gpu-1-0.json",
        )
    place.parent.mkdir(parents=True)
    place.write_bytes(record)
    edit(path)
    assert "unrecorded" in linux_ctl("inspect", path).stdout
    assert "1 restored" in linux_ctl("restore", "--unrecorded", tmp_path / "env").stdout
    assert path.read_bytes() == shipped


def test_without_proof_the_file_is_left(tmp_path):
    edited = dlls.dll(flags=dlls.READ_ONLY, twin=dlls.WRITABLE)
    (tmp_path / "a.dll").write_bytes(edited)
    result = linux_ctl("restore", "--unrecorded", tmp_path)
    assert (result.returncode, "recorded its original hash" in result.stdout) == (1, True)

    unpack(dlls.write_wheel(tmp_path, "gpu", "1", {"a.dll": dlls.dll(twin=dlls.WRITABLE, stamp=9)}), tmp_path)
    (tmp_path / "a.dll").write_bytes(edited)
    result = linux_ctl("restore", "--unrecorded", tmp_path)
    assert (result.returncode, "would not match the hash" in result.stdout) == (1, True)
    assert (tmp_path / "a.dll").read_bytes() == edited
