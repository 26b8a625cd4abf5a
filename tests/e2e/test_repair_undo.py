"""`repair` and `repair --undo` lose no file of the user's, with real Windows Python and pip."""

import contextlib
import os
import resource
import shutil
import signal
import time

import pytest

from tests.support.broken import Shelf
from tests.support.lab import DATA
from tools import deps
from tools.wine import PYTHON, TOOLS, read_until_exit, wait_until

CTL = rf"{TOOLS}\nvpectl.exe"
TICKS_TO_1970 = 116_444_736_000_000_000
REWRITES_ITSELF = b"old = 1; open(__path__[0] + '/state.txt', 'w').write('rewritten')"


@pytest.fixture
def shelf(wine):
    """`app` needs the older `base`, which also ships a README.md for the top of the environment."""
    shelf = Shelf(wine)
    library = (deps.need("windows-python") / "Library/bin/sqlite3.dll").read_bytes()
    older = {"base/__init__.py": REWRITES_ITSELF, "base/state.txt": b"", "base-1.0.data/data/README.md": b"base's"}
    shelf.offer("base", "1.0", files=older | {"base/util.py": b"x = 1", "base/core.dll": library + b"1"})
    newer = {"base/__init__.py": b"new = 1", "base/util.py": b"x = 2", "base/core.dll": library}
    shelf.offer("base", "2.0", files=newer)
    shelf.offer("app", "1.0", "from base import old", ["base<2"])
    shelf.offer("later", "1.0")
    shelf.install("base==2.0", "app")
    shelf.top = wine.path(shelf.folder)
    (shelf.site / "base/util.py").write_text("x = 'my edit'")
    (shelf.top / "README.md").write_text("my readme")
    return shelf


def packages_and_files(shelf):
    """Without nvpe's folder, and without the package that tests install meanwhile."""
    return {name: digest for name, digest in shelf.contents().items() if "nvpe" not in name and "later" not in name}


def kept(shelf):
    folders = shelf.top.glob(".nvpe-repair/kept-*")
    return {p.relative_to(top).as_posix(): p.read_text() for top in folders for p in top.rglob("*") if p.is_file()}


def undo(shelf, **options):
    return shelf.wine.ctl("repair", "--undo", "--yes", shelf.folder, **options)


def start_repair(shelf):
    return shelf.wine.start(CTL, "repair", "--yes", shelf.folder, variables=shelf.variables)


def wait_for_stage(shelf, stage):
    wait_until(lambda: any(shelf.top.glob(f".nvpe-repair/backup-*/{stage}.journal")), 120, 0.005)


@contextlib.contextmanager
def another_program(shelf, code):
    with shelf.wine.start(
        PYTHON, "-c", f"import ctypes, sys; it = {code}; print('ready', flush=True); sys.stdin.read()"
    ) as program:
        assert program.stdout.readline() == "ready\n"
        yield  # it ends when its input is closed


def holding(shelf, relative):
    """Like antivirus software, Python opens a file so that it can be read but not moved."""
    return another_program(shelf, rf"open(r'{shelf.folder}\Lib\site-packages\{relative}')")


def forbid_writing():
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))


def test_the_users_files_survive_a_repair_and_its_undo_on_a_full_disk(shelf, wine):
    before = packages_and_files(shelf)
    saved_meanwhile = [shelf.top / "Scripts/later.py", shelf.site / "app/later.txt"]
    with holding(shelf, r"base\util.py"):
        repair = start_repair(shelf)
        wait_for_stage(shelf, "applying")
        for path in saved_meanwhile:
            path.write_text("saved meanwhile")
        time.sleep(0.5)
    with repair:
        output, errors = read_until_exit(repair)
    assert (repair.returncode, "util.py" in output, "README.md" in output) == (0, True, True), output + errors
    assert kept(shelf) == {"README.md": "my readme", "Lib/site-packages/base/util.py": "x = 'my edit'"}
    assert shelf.imports("app")
    shelf.install("later")
    shutil.rmtree(wine.path(shelf.wheels))

    journal = next(shelf.top.glob(".nvpe-repair/backup-*/applied.journal"))
    records = journal.read_bytes()
    journal.write_bytes(b"")
    damaged = shelf.contents()
    result = undo(shelf)
    assert (result.returncode, "Move that folder" in result.stderr, shelf.contents() == damaged) == (1, True, True)
    journal.write_bytes(records)

    result = undo(shelf, preexec_fn=forbid_writing)
    assert (result.returncode, "state.txt" in result.stdout) == (0, True), result
    assert "history" in result.stderr, "the disk was not full"
    assert packages_and_files(shelf) == before and "later-1.0" in shelf.versions()
    assert [path.read_text() for path in saved_meanwhile] == ["saved meanwhile"] * 2
    assert kept(shelf) == {"Lib/site-packages/base/state.txt": "rewritten"}


def test_a_killed_repair_and_a_killed_undo_are_rolled_back_only_with_consent(shelf, wine):
    before = packages_and_files(shelf)
    with holding(shelf, r"base\util.py"), start_repair(shelf) as repair:
        wait_until(lambda: not (shelf.site / "base/__init__.py").exists(), 120, 0.005)
        repair.kill()
    shelf.install("later")
    interrupted = shelf.contents()
    result = shelf.ctl("repair")
    assert (result.returncode, "--undo" in result.stderr, shelf.contents() == interrupted) == (1, True, True), result

    (shelf.site / "base/__init__.py").write_text("my attempt to fix it")
    with holding(shelf, r"base\__init__.py"), wine.start(CTL, "repair", "--undo", "--yes", shelf.folder) as first:
        wait_for_stage(shelf, "undoing")
        first.kill()
    (shelf.top / "README.md").write_text("my new readme")
    assert undo(shelf).returncode == 0
    assert packages_and_files(shelf) == before and "later-1.0" in shelf.versions()
    assert kept(shelf) == {"Lib/site-packages/base/__init__.py": "my attempt to fix it", "README.md": "my new readme"}


def test_a_dll_that_another_environment_has_loaded_stops_nothing_and_both_steps_are_recorded(shelf, wine):
    def load_elsewhere(name):
        os.link(shelf.site / "base/core.dll", wine.path(rf"{shelf.home}\{name}"))
        return another_program(shelf, rf"ctypes.CDLL(r'{shelf.home}\{name}')")

    before = packages_and_files(shelf)
    tracing = {"WINEDEBUG": "-all,+eventlog,fixme+advapi"}
    with load_elsewhere("old.dll"):
        result = shelf.ctl("repair", "--yes")
        assert (result.returncode, shelf.imports("app")) == (0, True), result
        with load_elsewhere("new.dll"):
            result = undo(shelf, variables=tracing)
    assert (result.returncode, packages_and_files(shelf)) == (0, before), result
    assert "0x000000cc" in result.stderr and "undid the last repair" in result.stderr
    changes = wine.ask("history", shelf.folder)["changes"]
    assert [change["action"] for change in changes] == ["repaired", "repair-undone"]
    assert "repair undone" in wine.ctl("history", shelf.folder).stdout


@pytest.mark.parametrize("example", sorted(path.stem for path in DATA.glob("v3/repairs/*.tsv")))
def test_what_a_release_stored_is_undone(wine, example):
    shelf = Shelf(wine)
    shelf.top, first_names = wine.path(shelf.folder), {}
    lines = [line.split("\t") for line in (DATA / f"v3/repairs/{example}.tsv").read_text().splitlines()]
    # Python's own files are not stored, so their other names are linked to those of the new venv.
    for relative, ticks, number in sorted(lines, key=lambda line: line[0].startswith(".nvpe")):
        path = shelf.top / relative
        path.parent.mkdir(parents=True, exist_ok=True)
        if first_names.setdefault(number, path) != path:
            os.link(first_names[number], path)
        elif not path.exists():
            shutil.copy(DATA / "v3/repairs" / example / relative, path)
            os.utime(path, ns=((int(ticks) - TICKS_TO_1970) * 100,) * 2)
    result = undo(shelf)
    assert (result.returncode, shelf.versions()) == (0, ["app-1.0", "base-2.0", "other-2.0"]), result
    assert shelf.python("import other, base.util; assert base.util.x == 'my edit'").returncode == 0
