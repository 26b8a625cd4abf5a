"""An elevated nvpectl and an environment's code. Under Wine every prompt is elevated, as with UAC turned off."""

import json

import pytest

from tests.support.broken import Shelf

REPORT_TOKEN = r"""
import ctypes, json, os
token, privileges = ctypes.c_void_p(), (ctypes.c_uint32 * 256)()
ctypes.windll.advapi32.OpenProcessToken(ctypes.c_void_p(-1), 8, ctypes.byref(token))
assert ctypes.windll.advapi32.GetTokenInformation(token, 3, privileges, 1024, ctypes.byref(ctypes.c_uint32()))
group, is_admin = ctypes.c_void_p(), ctypes.c_int()
assert ctypes.windll.advapi32.ConvertStringSidToSidW("S-1-5-32-544", ctypes.byref(group))
assert ctypes.windll.advapi32.CheckTokenMembership(None, group, ctypes.byref(is_admin))
open("written in the scratch folder", "w").close()
with open(r"D:\token.json", "w") as file:
    json.dump({"admin": bool(is_admin), "privileges": privileges[0]}, file)
"""


@pytest.fixture(scope="module")
def shelf(wine):
    shelf = Shelf(wine)
    shelf.offer("app", "1.0", REPORT_TOKEN)
    shelf.install("app")
    return shelf


def test_imports_run_without_admin_rights_and_run_keeps_what_was_typed(wine, shelf):
    def token():
        return json.loads(wine.path(r"D:\token.json").read_text())

    assert shelf.ctl("doctor", "--run").returncode == 0
    assert token() == {"admin": False, "privileges": 1}  # the one that is left lets it pass through folders
    assert wine.ctl("run", rf"{shelf.folder}\Scripts\python.exe", "-c", "import app").returncode == 0
    assert token()["admin"]


FINDER = "MAPPING = {{'first': {first!r}, 'second': {second!r}}}\ndef install(): pass\n"


@pytest.mark.parametrize("way", ["envs", "second-folder", "addsitedir", "pyw"])
def test_code_that_another_user_can_change_is_refused(wine, way):
    shelf = Shelf(wine)
    first, second = rf"{shelf.home}\first", rf"{shelf.home}\second"
    wine.put(rf"{first}\__init__.py", b"")
    file = wine.put(second + {"envs": r"\envs\__init__.py", "pyw": r"\window.pyw"}.get(way, r"\__init__.py"), b"")
    if way == "second-folder":
        (shelf.site / "__editable___both_1_0_finder.py").write_text(FINDER.format(first=first, second=second))
    lines = {
        "second-folder": "import __editable___both_1_0_finder; __editable___both_1_0_finder.install()",
        "addsitedir": f"import site; site.addsitedir({second!r})",
    }
    (shelf.site / "more.pth").write_text(lines.get(way, second))
    assert shelf.ctl("doctor", "--run").returncode == 0
    file.chmod(0o666)
    result = shelf.ctl("doctor", "--run")
    assert (result.returncode, file.name in result.stderr) == (4, True), result.stderr
