"""No user's file or name can stop, steer or expose the service or an admin's nvpectl."""

import base64
import hashlib
import json
import struct
import subprocess

import pytest

from tests.support.lab import linux_ask, linux_ctl, put_torch, within_caps
from tools import deps, dlls
from tools.wine import TOOLS, wait_until


def with_hidden_table(place):
    """It declares no data directory. Where LIEF looks for its relocations all the same, they lead in a circle."""
    image = bytearray(dlls.dll())
    loop, optional = 64, 128 + 24
    directories, relocations = optional + 112, struct.pack("<II", loop, 0x100)
    struct.pack_into("<IIIi", image, loop, 1, 8, 1, -8)
    struct.pack_into("<I", image, optional + 56, 0xFFFFFFFF)
    struct.pack_into("<I", image, directories - 4, 0)
    if place == "optional header":
        image[directories + 40 : directories + 48] = relocations
    else:
        # The sixth directory lies where the second section has its name.
        first, last = image[directories + 128 : directories + 168], image[directories + 168 : directories + 208]
        second = struct.pack("<8sII24x", relocations, 0, dlls.FATBIN_AT)
        image[directories : directories + 208] = (first + second + last).ljust(208, b"\0")
        struct.pack_into("<H", image, 128 + 6, 3)
        struct.pack_into("<H", image, 128 + 20, 112)
    return bytes(image)


@pytest.mark.parametrize("place", ["optional header", "section table"])
def test_a_table_that_the_headers_do_not_declare_is_not_followed(wine, place):
    path = wine.put(rf"D:\{place}\a.dll", with_hidden_table(place))
    for command, state in (("inspect", "needs-patch"), ("patch", "patched"), ("restore", "needs-patch")):
        assert wine.ask(command, rf"D:\{place}\a.dll", **within_caps(64))["files"][0]["state"] == state
    assert linux_ask("inspect", path)["files"][0]["state"] == "needs-patch"
    assert path.read_bytes() == with_hidden_table(place)


def test_a_file_that_the_service_died_on_twice_is_set_aside(lab):
    lab.put("a.dll", dlls.dll())
    lab.put("b.dll", dlls.dll(stamp=2))
    lab.start("exclude = ['a.dll']")
    lab.kill()
    # As a death in the middle of reading leaves it.
    note = hashlib.sha256(f"0 0 {lab.at('a.dll').lower()}".encode()).digest()[:8]
    for settings in ("exclude = ['a.dll']", ""):
        lab.wine.put(rf"{lab.data}\reading.bin", note)
        lab.start(settings, discover=False)
        files = lab.files()
        lab.kill()
    assert [files[lab.at(name)]["reason_id"] for name in ("a.dll", "b.dll")] == ["set-aside", "plain"]
    lab.start()
    lab.write("a.dll", dlls.dll(stamp=3))
    lab.wait_for("a.dll", "patched")


def test_a_students_copy_with_the_write_flag_set_changes_no_other_file(lab):
    healthy = dlls.dll(flags=dlls.READ_ONLY, twin=dlls.READ_ONLY)
    flag = healthy.index(b".nv_fatb") + 39
    lab.put(r"a\student.dll", healthy[:flag] + b"\xc0" + healthy[flag + 1 :])
    lab.start()
    lab.write(r"b\admin.dll", healthy)
    lab.wait_for(r"b\admin.dll", "healthy")
    lab.kill()
    assert lab.restore_once().returncode == 0
    assert lab.path(r"b\admin.dll").read_bytes() == healthy


def make_venv(wine, top):
    wine.put(rf"{top}\pyvenv.cfg", b"")
    return wine.put(rf"{top}\Lib\site-packages\gpu\a.dll", dlls.dll())


def test_a_marker_at_the_top_of_a_volume_does_not_turn_the_fix_off(wine):
    dll, marker = make_venv(wine, r"C:\work\venv"), wine.put(r"C:\.nvpe-skip", b"")
    wine.ctl("doctor", r"C:\work\venv", "--fix")
    marker.unlink()
    assert not dlls.has_defect(dll)


def test_an_admins_fix_stays_inside_the_environment_and_removes_nothing_through_a_link(wine):
    inside = make_venv(wine, r"D:\help\venv")
    put_torch(wine.path(r"D:\theirs"), "11.3")
    outside = wine.put(r"D:\theirs\torch\lib\torch_cuda.dll", dlls.dll(stamp=2))
    wine.put(r"D:\help\venv\Lib\site-packages\far.pth", rb"D:\theirs")
    lock = wine.put(r"D:\database\tables\lock", b"")
    wine.path(r"D:\help\cache").symlink_to(wine.path(r"D:\database"))
    reply = wine.ask("doctor", r"D:\help\venv", "--fix", variables={"TORCH_EXTENSIONS_DIR": r"D:\help\cache"})
    assert (dlls.has_defect(inside), dlls.has_defect(outside), lock.exists()) == (False, True, True)
    assert r"nvpectl patch \"D:\\theirs\\torch\\lib\"" in json.dumps(reply["findings"])


def test_an_admins_fix_names_an_editable_installs_library_but_does_not_patch_it(wine):
    inside = make_venv(wine, r"D:\research\venv")
    wine.put(r"D:\research\ops\__init__.py", b"")
    outside = wine.put(r"D:\research\ops\kernels.dll", dlls.dll(stamp=3))
    wine.put(r"D:\research\venv\Lib\site-packages\ops.pth", rb"D:\research")
    reply = wine.ask("doctor", r"D:\research\venv", "--fix")
    assert (dlls.has_defect(inside), dlls.has_defect(outside)) == (False, True)
    assert r"D:\\research\\ops\\kernels.dll" in json.dumps(reply["findings"])


def test_a_command_that_starts_a_students_python_says_who_is_to_run_it(wine):
    wine.put(r"D:\cpu\pyvenv.cfg", b"")
    wine.put(r"D:\cpu\Scripts\python.exe", dlls.dll(flags=0))
    put_torch(wine.path(r"D:\cpu\Lib\site-packages"), None)
    findings = wine.ask("doctor", r"D:\cpu", "--gpu", "8.6")["findings"]
    (fix,) = [finding["fix"] for finding in findings if "python.exe -m" in finding["fix"]]
    assert "as an administrator" in fix.splitlines()[-1]


def test_a_record_outside_the_environment_proves_nothing(wine):
    healthy = dlls.dll(flags=dlls.READ_ONLY)
    path = make_venv(wine, r"C:\admin\venv")
    path.write_bytes(healthy)
    digest = base64.urlsafe_b64encode(hashlib.sha256(dlls.dll()).digest()).rstrip(b"=")
    for folder in ("C:", r"C:\admin"):
        wine.put(rf"{folder}\x.dist-info\RECORD", b"a.dll,sha256=" + digest + b",1\n")
    wine.ctl("restore", "--unrecorded", r"C:\admin\venv\Lib\site-packages\gpu\a.dll")
    assert path.read_bytes() == healthy


def test_a_backup_is_never_written_through_a_link(wine):
    path = wine.put(r"D:\backup\a.dll", dlls.dll())
    wine.path(r"D:\backup\a.dll_bak").symlink_to(wine.path(r"D:\planted"))
    assert wine.ctl("patch", r"D:\backup\a.dll", "--backup").returncode == 1
    assert dlls.has_defect(path) and not wine.path(r"D:\planted").exists()


def test_powershell_takes_each_suggested_path_as_that_path_or_is_given_none(wine, tmp_path):
    plain = ["深度学习 (2)", "José's & co", "a,b=c@d#e~f[g]{h}"]
    hostile = ["a\u201d; Write-Output RAN; \u201c", "a\u201e; Write-Output RAN #", "$(Write-Output RAN)", "a`$b", "!x!"]
    arguments = []
    for name in plain + hostile:
        wine.put(rf"D:\names\{name}\a.dll", dlls.dll())
        arguments.append(wine.ctl("inspect", rf"D:\names\{name}").stdout.split("nvpectl patch ")[-1].strip())
    offered = [argument for argument in arguments if argument != "<that folder>"]
    script = tmp_path / "pasted.ps1"
    script.write_text("".join(f"Write-Output {argument}\n" for argument in offered), encoding="utf-8-sig")
    quiet = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off", "HOME": str(tmp_path)}
    folder = deps.need("powershell")
    shell = subprocess.run(
        [folder / "bin/pwsh", "-NoProfile", "-File", script],
        env=quiet
        | {
            "DOTNET_ROOT": str(folder / "lib/dotnet"),
            "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
            "LC_ALL": "C.UTF-8",
        },
        capture_output=True,
        text=True,
        check=True,
    )
    assert shell.stdout.splitlines() == [rf"D:\names\{name}" for name in plain]


@pytest.mark.parametrize(
    ("program", "random_source"),
    [("nvpectl", "CryptAcquireContextA"), ("nvpesvc", "CryptAcquireContextA"), ("nvpenotify", "SystemFunction036")],
)
def test_the_search_path_for_dlls_is_set_before_any_is_loaded(wine, agent, program, random_source):
    agent.eval(
        r"winreg.SetValueEx(winreg.CreateKey(winreg.HKEY_CURRENT_USER, r'Software\Wine\Debug'), 'RelayInclude', 0, 1,"
        f"'SetDefaultDllDirectories;{random_source}')"
    )
    trace = wine.run(rf"{TOOLS}\{program}.exe", "--version", variables={"WINEDEBUG": "-all,+relay"}).stderr
    assert trace.index("SetDefaultDllDirectories(") < trace.index(f"{random_source}(")


def test_the_event_log_cuts_a_path_at_the_top_of_a_profile(lab):
    profile = lab.agent.eval("os.environ['USERPROFILE']")
    make_venv(lab.wine, rf"{profile}\secret\venv")
    lab.wine.put(lab.settings, lab.settings_text(root=rf"{profile}\secret"))
    with lab.wine.trace.open("ab") as trace:
        tracing = {"WINEDEBUG": "-all,+eventlog,fixme+advapi"}
        lab.process = lab.wine.start(*lab.command(), variables=tracing, stdout=subprocess.DEVNULL, stderr=trace)
    (message,) = wait_until(lambda: [text for number, text in lab.wine.events() if number == 200])
    assert message.lower().startswith(f"patched 1 file in {profile}:".lower())
    assert "secret" not in lab.wine.trace.read_text(errors="replace")
    assert "secret" in lab.events(200)[0] and "secret" in lab.log()


def test_a_synced_folder_is_left_to_its_owner(lab):
    top = lab.agent.eval("os.environ['USERPROFILE']") + r"\OneDrive - University\venv"
    dll = make_venv(lab.wine, top)
    lab.start(root="%USERPROFILE%")
    assert dlls.has_defect(dll)
    for command in (("status",), ("inspect", top)):
        assert "doctor --fix, that still patches it" in lab.ctl(*command).stdout
    lab.ctl("doctor", top, "--fix")
    assert not dlls.has_defect(dll)
    lab.kill()
    assert lab.restore_once().returncode == 0 and dlls.has_defect(dll)


def test_a_report_that_runs_out_of_time_writes_what_it_has(lab):
    make_venv(lab.wine, lab.at("venv"))
    lab.start()
    result = lab.ctl("report", "--json", "--time-limit", "0")
    report = json.loads(result.stdout)
    assert result.returncode == 1 and "time limit" in report["problems"][0]
    assert report["environments"][0]["saved_bytes"] == dlls.PAGE
    assert "time limit" in linux_ctl("report", lab.path(""), "--json", "--time-limit", "0").stdout
