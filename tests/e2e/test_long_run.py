"""Locks, wide folders, restarts and years of records, against the real service."""

import json
import shutil

import pytest

from tests.support.lab import DATA, old_records
from tools import dlls
from tools.wine import wait_until


def lock(lab, path):
    lab.agent.eval(f"keep('lock', _winapi.CreateFile({path!r}, _winapi.GENERIC_READ, 0, 0, 3, 0, 0))")


def unlock(lab):
    lab.agent.eval("_winapi.CloseHandle(kept.pop('lock'))")


def metric(lab, name):
    lines = lab.wine.path(rf"{lab.data}\metrics\nvpe.prom").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(f"nvpe_{name} "))


def test_a_locked_ledger_is_named_as_the_cause_and_a_locked_copy_stops_nothing(lab):
    lab.start()
    lock(lab, rf"{lab.data}\ledger.jsonl")
    lab.write("a.dll", dlls.dll())
    assert "ledger.jsonl" in wait_until(lambda: lab.ask("status")["problems"])[0]
    assert "Close that program" in lab.events(401)[0]
    wait_until(lambda: metric(lab, "problems") == 1)
    unlock(lab)
    lab.wait_for("a.dll", "patched")

    lock(lab, rf"{lab.data}\published\ledger.jsonl")
    lab.write("b.dll", dlls.dll())
    lab.wait_for("b.dll", "patched")
    unlock(lab)
    wait_until(lambda: lab.ask("status")["problems"] == [])
    original, copy = (lab.wine.path(rf"{lab.data}\{name}") for name in ("ledger.jsonl", r"published\ledger.jsonl"))
    assert copy.read_bytes() == original.read_bytes()


def test_locked_settings_stop_nothing_even_across_a_restart(lab):
    lab.start().kill()
    lock(lab, lab.settings)
    lab.put("a.dll", dlls.dll())
    lab.start()
    unlock(lab)
    assert (lab.state("a.dll"), lab.ask("status")["problems"]) == ("patched", [])


def test_a_file_whose_size_was_set_first_is_pending_and_never_invalid(lab, agent):
    lab.start()
    agent.eval(f"keep('file', open({lab.at('a.dll')!r}, 'wb', 0))")
    agent.eval(f"kept['file'].truncate({len(dlls.dll())})")
    assert lab.wait_for("a.dll", "pending")["reason_id"] == "being-written"
    agent.call("kept['file'].write", dlls.dll())
    agent.eval("kept.pop('file').close()")
    lab.wait_for("a.dll", "patched")
    assert "invalid" not in lab.log()


def test_a_venv_beside_25000_folders_is_patched_remembered_and_restored(lab):
    for index in range(25_000):
        lab.path(str(index)).mkdir()
    lab.put(r"venv\pyvenv.cfg", b"")
    library = lab.put(r"venv\a.dll", dlls.dll())
    lab.start()
    assert not dlls.has_defect(library)
    remembered = lab.wine.path(rf"{lab.data}\state\environments.json")
    wait_until(lambda: remembered.exists() and json.loads(remembered.read_text())["paths"] == [lab.at("venv")])
    lab.kill()
    assert lab.restore_once().returncode == 0
    assert library.read_bytes() == dlls.dll()
    shutil.rmtree(lab.path(""))


def test_restoring_once_says_where_it_could_not_look(lab):
    lab.path("").joinpath(*"d" * 70).mkdir(parents=True)
    result = lab.restore_once()
    assert (result.returncode, "64 folders deep" in result.stdout) == (1, True)


def test_the_service_compacts_a_full_ledger_of_release_1_and_the_cli_its_holds(lab):
    lab.put("a.dll", dlls.dll())
    lab.put("held.dll", dlls.dll(stamp=2))
    lab.start().kill()
    ledger, holds = (lab.wine.path(rf"{lab.data}\{name}.jsonl") for name in ("ledger", "holds"))
    assert lab.ctl("restore", lab.at("held.dll")).returncode == 0
    ledger.write_bytes(ledger.read_bytes() + old_records(ledger, 130_000))
    lab.start()
    wait_until(lambda: len(ledger.read_text().splitlines()) == 2, seconds=60)
    assert (lab.state("a.dll"), lab.state("held.dll")) == ("patched", "skipped")
    lab.kill()

    holds.write_bytes(holds.read_bytes() + old_records(holds, 7000))
    assert lab.ctl("restore", lab.at("a.dll")).returncode == 0
    assert (len(holds.read_text().splitlines()), lab.path("a.dll").read_bytes()) == (2, dlls.dll())


def test_restoring_a_folder_holds_what_is_not_patched_yet(lab):
    lab.put(r"kept\a.dll", dlls.dll())
    lab.start("mode = 'audit'")
    assert "1 file was not patched, and the service will now skip it" in lab.ctl("restore", lab.at("kept")).stdout
    lab.write(lab.settings, lab.settings_text())
    assert "held" in lab.wait_for(r"kept\a.dll", "skipped")["reason"]


def test_restoring_once_beside_a_service_that_patches_is_no_success(lab):
    lab.put("a.dll", dlls.dll())
    lab.start()
    result = lab.restore_once()
    assert result.returncode == 1 and "will patch the files again" in result.stdout + result.stderr


def test_restore_mode_says_when_it_is_done_and_what_is_left(lab):
    lab.put("a.dll", dlls.dll(twin=dlls.WRITABLE))
    lab.start()
    lab.write("copy.dll", lab.path("a.dll").read_bytes())
    lab.write("unrecorded.dll", dlls.dll(flags=dlls.READ_ONLY, twin=dlls.WRITABLE, stamp=5))
    assert lab.wait_for("unrecorded.dll", "healthy")["unrecorded"] is True
    assert (lab.ask("status")["restore_finished"], metric(lab, "restore_finished")) == (False, 0)
    lab.write(lab.settings, lab.settings_text("mode = 'restore'"))
    wait_until(lambda: metric(lab, "restore_finished") == 1)
    assert dlls.has_defect(lab.path("copy.dll"))
    left = [lab.at("unrecorded.dll")]
    assert [file["path"] for file in lab.ask("status")["not_restored"]] == left
    assert "Restoring has finished" in lab.ctl("status").stdout
    lab.kill()
    result = lab.restore_once()
    assert (result.returncode, [path in result.stdout for path in left]) == (1, [True])


def test_the_replacement_character_is_an_ordinary_one_in_a_name(lab):
    lab.start()
    lab.write("a\ufffd.dll", dlls.dll())
    lab.wait_for("a\ufffd.dll", "patched")


@pytest.mark.parametrize("release", ["v1.1", "v2"])
def test_what_a_release_remembers_still_counts(lab, release):
    """Only the file's id, which belongs to the machine, is put in."""
    shutil.copytree(DATA / release, lab.wine.path(lab.data))
    path, ledger = lab.put("a.dll", dlls.dll(flags=dlls.READ_ONLY)), lab.wine.path(rf"{lab.data}\ledger.jsonl")
    ledger.write_text(ledger.read_text().replace('-0-1"', f'-0-{path.stat().st_ino:x}"'))
    lab.start()
    assert (lab.ask("status")["mode"], lab.ask("status")["problems"]) == ("audit", [])
    assert lab.state("a.dll") == "patched" and lab.ask("history")["damaged_lines"] == 0
