"""The commands that need no service."""

import csv
import os
import resource
import struct
import subprocess
import zipfile

import pefile
import pytest

from tests.support.lab import DATA, LINUX_CTL, linux_ask, linux_ctl, within_caps
from tools import deps, dlls


def states(reply):
    return {os.path.basename(file["path"]): file["state"] for file in reply["files"]}


def test_a_real_dll_is_patched_as_pefile_would_and_restored(tmp_path):
    with zipfile.ZipFile(next(deps.need("defective-wheel").glob("*.whl"))) as wheel:
        original = wheel.read("ctranslate2/ctranslate2.dll")
    path = tmp_path / "ctranslate2.dll"
    path.write_bytes(original)
    image = pefile.PE(data=original, fast_load=True)
    next(section for section in image.sections if section.Name == b".nv_fatb").Characteristics = dlls.READ_ONLY
    image.OPTIONAL_HEADER.DllCharacteristics &= ~0x40

    assert linux_ctl("patch", "--clear-aslr", path).returncode == 0
    assert path.read_bytes() == image.write()
    assert linux_ctl("restore", path).returncode == 0
    assert path.read_bytes() == original


def test_an_incrementally_linked_dll_is_patched(tmp_path):
    """As in onnxruntime-gpu 1.14: tens of megabytes of zeros between containers."""
    with (tmp_path / "a.dll").open("wb") as file:
        file.write(dlls.headers(400 << 20, dlls.WRITABLE, 1, False))
        for start in range(0, 400 << 20, 100 << 20):
            file.seek(dlls.FATBIN_AT + start)
            file.write(dlls.container_head(80 << 20))
        file.truncate(dlls.FATBIN_AT + (400 << 20))
    assert states(linux_ask("patch", tmp_path)) == {"a.dll": "patched"}


def test_verdicts_agree_with_launches_on_a_real_gpu(tmp_path):
    with (DATA / "fatbins/verdicts.tsv").open() as table:
        rows = list(csv.reader(table, delimiter="\t"))[1:]
    for name, _, _ in rows:
        (tmp_path / f"{name}.dll").write_bytes(dlls.dll((DATA / f"fatbins/{name}.fatbin").read_bytes()))
    files = {os.path.basename(file["path"]): file for file in linux_ask("inspect", tmp_path, "--gpu", "9.0")["files"]}
    assert {name: files[f"{name}.dll"]["runs_on_gpu"] for name, _, _ in rows} == {
        name: launch == "cudaSuccess" for name, launch, _ in rows
    }
    assert files["sm86_ptx86.dll"]["targets"] == ["sm_86", "compute_86"]
    assert files["sm100f.dll"]["targets"] == ["sm_100f"]


def test_cudnn_is_not_blamed_for_the_kernels_of_other_generations(tmp_path):
    fatbin = b"".join(dlls.container_head(dlls.PAGE, target).ljust(dlls.PAGE, b"\0") for target in (61, 80, 90))
    for name in ("cudnn_ops64_9.dll", "own.dll"):
        (tmp_path / name).write_bytes(dlls.dll(fatbin))
    assert "has kernels for 6.1" in linux_ctl("inspect", tmp_path / "cudnn_ops64_9.dll", "--gpu", "6.1").stdout
    assert "does NOT run on 7.5" in linux_ctl("inspect", tmp_path / "cudnn_ops64_9.dll", "--gpu", "7.5").stdout
    assert "does NOT run on 6.1" in linux_ctl("inspect", tmp_path / "own.dll", "--gpu", "6.1").stdout


def test_bad_input_gets_a_state_and_stops_nothing(tmp_path):
    folder, outside = tmp_path / "env", tmp_path / "outside"
    files = {
        "good.DLL": dlls.dll(),
        "text.dll": b"hello",
        "cut.pyd": dlls.dll()[:-1],
        "signed.dll": dlls.dll(signed=True),
    }
    for place in (folder, outside):
        place.mkdir()
        for name, data in (files | {"locked.dll": dlls.dll()}).items():
            (place / name).write_bytes(data)
    (folder / "locked.dll").chmod(0o444)
    (folder / "link").symlink_to(outside)
    (folder / "link.dll").symlink_to(outside / "good.DLL")
    os.mkfifo(folder / "fifo.dll")

    assert states(linux_ask("patch", folder, tmp_path / "gone.dll")) == {
        "good.DLL": "patched",
        "text.dll": "invalid",
        "cut.pyd": "invalid",
        "signed.dll": "skipped",
        "locked.dll": "failed",
        "gone.dll": "failed",
    } | dict.fromkeys(("link", "link.dll", "fifo.dll"), "failed")
    assert [name for name, data in files.items() if (folder / name).read_bytes() != data] == ["good.DLL"]
    assert dlls.has_defect(outside / "good.DLL")


@pytest.mark.parametrize(
    ("arguments", "patched", "backups"),
    [
        (["--input", "*.dll"], 1, 0),
        (["--input", "**/*.dll", "-r", "--backup", "True"], 2, 2),
        (["--input", "*.dll", "--recursive", "--backup", "False"], 2, 0),
        (["--input", "sub/*.dll", "--backup"], 1, 1),
        (["--backup", "a.dll"], 1, 1),
        (["--dry-run", "."], 0, 0),
    ],
)
def test_the_old_scripts_flags(tmp_path, arguments, patched, backups):
    (tmp_path / "sub").mkdir()
    for name in ("a.dll", "sub/b.dll"):
        (tmp_path / name).write_bytes(dlls.dll())
    assert linux_ctl("patch", *arguments, cwd=tmp_path).returncode == (0 if patched else 1)
    assert sum(not dlls.has_defect(path) for path in tmp_path.rglob("*.dll")) == patched
    assert [path.read_bytes() for path in tmp_path.rglob("*_bak")] == [dlls.dll()] * backups


def test_an_existing_backup_is_never_overwritten(tmp_path):
    (tmp_path / "a.dll").write_bytes(dlls.dll())
    (tmp_path / "a.dll_bak").write_bytes(b"mine")
    assert states(linux_ask("patch", "--backup", tmp_path)) == {"a.dll": "failed"}
    assert (tmp_path / "a.dll_bak").read_bytes() == b"mine"


def test_a_backup_that_is_still_right_serves_again(tmp_path):
    (tmp_path / "a.dll").write_bytes(dlls.dll())
    for command in ("patch --backup", "restore", "patch --backup", "patch --backup --clear-aslr"):
        assert linux_ctl(*command.split(), tmp_path).returncode == 0, command
    assert (tmp_path / "a.dll_bak").read_bytes() == dlls.dll()


def test_a_pattern_matches_folders_too(tmp_path):
    for name in ("one/lib/a.dll", "two/b.dll", "c.dll", "README.txt"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(dlls.dll())
    for pattern in ("*", "**"):
        assert len(linux_ask("inspect", tmp_path / pattern)["files"]) == 3
    assert states(linux_ask("patch", tmp_path / "t*")) == {"b.dll": "patched"}
    assert len(linux_ask("report", tmp_path / "*o*")["environments"]) == 2


@pytest.mark.parametrize("arguments", ["config show", "config show --json", "--help", "--version"])
def test_output_that_cannot_be_written_is_a_failure(arguments):
    with open("/dev/full", "w") as full:
        command = [LINUX_CTL, *arguments.split()]
        result = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (result.returncode, "cannot write the output" in result.stderr) == (1, True)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [("help", "selftest"), ("/?", "selftest"), ("help patch", "--dry-run"), ("patch /?", "--dry-run")],
)
def test_help_as_people_ask_for_it(arguments, words):
    result = linux_ctl(*arguments.split())
    assert (result.returncode, words in result.stdout) == (0, True)


def test_a_full_disk_changes_nothing(tmp_path):
    (tmp_path / "a.dll").write_bytes(dlls.dll())
    (tmp_path / "full").mkdir()

    def allow_100_bytes():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    arguments = ["patch", tmp_path / "a.dll", "--data-dir", tmp_path / "full"]
    assert states(linux_ask(*arguments, preexec_fn=allow_100_bytes, restore_signals=False)) == {"a.dll": "failed"}
    assert (tmp_path / "a.dll").read_bytes() == dlls.dll()
    assert states(linux_ask(*arguments)) == {"a.dll": "patched"}


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        (["stauts"], 2, 'Did you mean "status"?'),
        (["patch"], 2, "needs a file"),
        (["inspect", ".", "--gpu", "3099"], 2, "--gpu takes a name"),
        (["doctor"], 2, "no Python environment is active"),
        (["explain", "gone.log"], 2, "No such file"),
        (["status"], 3, "Windows only"),
    ],
)
def test_exit_codes(arguments, code, words):
    result = linux_ctl(*arguments)
    assert result.returncode == code
    assert words in result.stderr
    assert words in linux_ask(*arguments)["message"]


def test_past_a_limit_comes_a_refusal_within_caps_on_memory_and_time(wine):
    folder = wine.path(r"D:\limits")
    folder.mkdir()
    (folder / "containers.dll").write_bytes(dlls.dll(struct.pack("<IHHQ", 0xBA55ED50, 1, 16, 0) * 50_001))
    (folder / "sections.dll").write_bytes(dlls.dll()[:134] + b"\x61\0" + dlls.dll()[136:])
    with (folder / "padding.dll").open("wb") as file:
        file.write(dlls.headers(1 << 31, dlls.WRITABLE, 1, False))
        file.truncate(dlls.FATBIN_AT + (1 << 31))
    folder.joinpath(*"d" * 70).mkdir(parents=True)
    (folder / "good.dll").write_bytes(dlls.dll())
    with (folder / "ledger.jsonl").open("wb") as ledger:
        ledger.truncate(1 << 33)

    reply = wine.ask("patch", r"D:\limits", "--data-dir", r"D:\limits", **within_caps(64))
    reasons = " ".join(file["reason"] for file in reply["files"])
    for words in (
        "more than 50000 fatbin",
        "limit is 96",
        "512.0 MB of padding",
        "64 folders deep",
        "limit of 64.0 MB",
    ):
        assert words in reasons


def test_names_cannot_steer_the_terminal_or_break_json(tmp_path):
    (tmp_path / os.fsdecode(b"a\x1b[2J\n\xff.dll")).write_bytes(dlls.dll())
    assert "a<U+001B>[2J<U+000A><FF>.dll" in linux_ctl("inspect", tmp_path).stdout
    assert states(linux_ask("inspect", tmp_path)) == {"a\x1b[2J\n\ufffd.dll": "needs-patch"}


def test_the_history_that_release_1_1_stored_is_read_whole():
    changes = linux_ask("history", "--data-dir", DATA / "v1.1")["changes"]
    assert [(change["action"], change["by"]) for change in changes] == [
        ("patched", "service"),
        ("restored", r"LAB\admin"),
    ]


def test_input_that_holds_nothing_is_no_all_clear(tmp_path):
    result = linux_ctl("explain", input=" \n")
    assert (result.returncode, "the log is empty" in result.stderr) == (1, True)
    (tmp_path / "a.whl").touch()
    assert linux_ctl("doctor", tmp_path / "a.whl").returncode == 2
    result = linux_ctl("doctor", tmp_path)
    assert (result.returncode, "nothing to check" in result.stdout) == (1, True)
    assert "is a CUDA version" in linux_ctl("doctor", tmp_path, "--gpu", "12.8").stderr


def test_doctor_takes_a_card_by_name_and_the_venv_of_the_working_folder(tmp_path):
    (tmp_path / ".venv").mkdir()
    (tmp_path / ".venv/pyvenv.cfg").touch()
    reply = linux_ask("doctor", "--gpu", "RTX 4090", cwd=tmp_path)
    assert (reply["environment"], reply["gpus"][0]["capability"]) == (str(tmp_path / ".venv"), "8.9")


def test_doctor_finds_a_projects_venv_and_fix_respects_holds_and_opt_outs(tmp_path):
    for name in ("held/a.dll", "skipped/a.dll", "plain/a.dll", "skipped/.nvpe-skip", "pyvenv.cfg"):
        (tmp_path / ".venv" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / ".venv" / name).write_bytes(dlls.dll())
    assert linux_ctl("restore", tmp_path / ".venv/held/a.dll").returncode == 0
    assert linux_ask("doctor", tmp_path, "--fix")["environment"] == str(tmp_path / ".venv")
    assert [path.parent.name for path in tmp_path.rglob("*.dll") if not dlls.has_defect(path)] == ["plain"]


def test_a_lock_is_stale_once_its_holder_is_gone(tmp_path):
    lock = tmp_path / "torch_extensions/py38_cu113/blur/lock"
    lock.parent.mkdir(parents=True)
    (tmp_path / "python.exe").touch()
    with lock.open("w") as held:
        holder = subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=held)
    assert linux_ask("doctor", tmp_path, "--fix")["fixed"] == []
    holder.communicate()
    assert [finding["id"] for finding in linux_ask("doctor", tmp_path)["findings"]] == ["jit-stale-lock"]
    assert linux_ctl("doctor", tmp_path, "--fix").returncode == 0
    assert not lock.exists()
