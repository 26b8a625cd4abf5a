"""What the service covers besides environments, and what it leaves alone there."""

import re

from tools import dlls
from tools.wine import wait_until

SYNC_ROOTS = r"Software\Microsoft\Windows\CurrentVersion\Explorer\SyncRootManager"


def test_an_editable_install_is_patched(lab):
    lab.put(r"D:\venv\pyvenv.cfg", b"")
    lab.put(r"D:\venv\Lib\site-packages\other.py", b"")
    for name in (r"D:\by path\ops\_C.pyd", r"D:\by finder\ops\a.dll", r"D:\unrelated\a.dll"):
        lab.put(name, dlls.dll())
    lab.start(discover=True)
    lab.write(r"D:\venv\Lib\site-packages\__editable__.a-1.pth", b"D:\\by path\r\n")
    lab.wait_for(r"D:\by path\ops\_C.pyd", "patched", seconds=10)
    mapping = {"ops": r"D:\by finder\ops"}
    finder = f"import sys\nMAPPING: dict[str, str] = {mapping!r}\n"
    lab.write(r"D:\venv\Lib\site-packages\__editable___b_1_finder.py", finder.encode())
    lab.wait_for(r"D:\by finder\ops\a.dll", "patched", seconds=10)
    assert "service opens this file" in lab.wine.ask("inspect", r"D:\by finder\ops\a.dll")["files"][0]["coverage"]
    assert dlls.has_defect(lab.path(r"D:\unrelated\a.dll"))


def test_a_registered_sync_root_is_left_alone_whatever_its_name(lab, wine, agent):
    profiles = wine.run("reg", "query", r"HKLM\Software\Microsoft\Windows NT\CurrentVersion\ProfileList").stdout
    sid = re.findall(r"S-1-5-21-[\d-]+", profiles)[0]
    key = rf"{SYNC_ROOTS}\Provider!{sid}!Account\UserSyncRoots"
    agent.call("set_value", key, sid, lab.at("Team files") + "\\")
    for name in (r"Team files\a.dll", r"Team files 2\a.dll"):
        lab.put(name, dlls.dll())
    lab.start()
    assert lab.state(r"Team files 2\a.dll") == "patched"
    assert lab.files()[lab.at(r"Team files\a.dll")]["reason_id"] == "leaves-machine"
    agent.call("delete_key", key)
    wait_until(lambda: lab.state(r"Team files\a.dll") == "patched", seconds=10)
