"""What Wine accepts and Windows would not, and what Wine never runs."""

import re
import subprocess
from xml.etree import ElementTree

import pefile

from tools import deps
from tools.wine import BUILD, VERSION

MSI = BUILD / "nvpe.msi"
DLL, ROLLBACK, DEFERRED, AS_SYSTEM = 1, 0x100, 0x400, 0x800


def table(name):
    text = subprocess.run([deps.need("msitools") / "bin/msiinfo", "export", MSI, name], capture_output=True, text=True)
    columns, _, _, *rows = (line.split("\t") for line in text.stdout.splitlines())
    return {row[0]: dict(zip(columns, row, strict=True)) for row in rows}


def test_actions_run_in_a_legal_order():
    sequence = table("InstallExecuteSequence")
    order = sorted(sequence, key=lambda name: int(sequence[name]["Sequence"]))
    wanted = (
        "FindRelatedProducts LaunchConditions InstallValidate PlanSettings InstallInitialize RemoveExistingProducts "
        "StopServices RestoreFiles InstallExecute ProcessComponents UnpublishFeatures UndoRemoveTask RemoveTask "
        "EndIdlePrograms RemoveMetrics DeleteServices RemoveFiles InstallFiles "
        "WriteEnvironmentStrings InstallServices UndoSettings WriteSettings ConfigureService UndoAddTask AddTask "
        "StartServices InstallFinalize"
    ).split()
    assert [name for name in order if name in wanted] == wanted
    assert order[order.index("InstallInitialize") + 1] == "RemoveExistingProducts"
    assert "NOT UPGRADINGPRODUCTCODE" in sequence["RestoreFiles"]["Condition"]
    assert sequence["UndoSettings"]["Condition"] == sequence["WriteSettings"]["Condition"]


def test_custom_actions_are_calls_into_our_dll_and_never_commands():
    library = pefile.PE(BUILD / "windows/nvpe_actions.dll")
    exports = {symbol.name.decode() for symbol in library.DIRECTORY_ENTRY_EXPORT.symbols}
    actions = table("CustomAction")
    assert {action["Target"] for action in actions.values()} == exports
    assert {name: int(action["Type"]) & ~0x40 for name, action in actions.items()} == {
        "PlanSettings": DLL,
        **dict.fromkeys(("UndoSettings", "UndoAddTask", "UndoRemoveTask"), DLL | DEFERRED | ROLLBACK | AS_SYSTEM),
    } | dict.fromkeys(
        (
            "RestoreFiles",
            "EndIdlePrograms",
            "RemoveMetrics",
            "WriteSettings",
            "ConfigureService",
            "AddTask",
            "RemoveTask",
        ),
        DLL | DEFERRED | AS_SYSTEM,
    )
    calls = {symbol.name for entry in library.DIRECTORY_ENTRY_IMPORT for symbol in entry.imports}
    assert b"ChangeServiceConfig2W" in calls


def test_properties_are_secure_and_no_reboot_is_asked():
    properties = {name: row["Value"] for name, row in table("Property").items()}
    wanted = "ROOTS EXCLUDE MODE DISCOVER ALLOW_UNCONFINED NOTIFY REPORT_TO RESTORE OLDER_FOUND NEWER_FOUND"
    assert set(properties["SecureCustomProperties"].split(";")) == set(wanted.split())
    assert (properties["ALLUSERS"], properties["REBOOT"]) == ("1", "ReallySuppress")


def test_component_rules():
    components, files = table("Component"), table("File")
    assert len({component["ComponentId"] for component in components.values()}) == len(components)
    for name, component in components.items():
        assert re.fullmatch(r"\{[0-9A-F-]{36}\}", component["ComponentId"])
        assert int(component["Attributes"]) & 0x100, "64-bit"
        assert (files | table("Registry"))[component["KeyPath"]]["Component_"] == name
    assert {(name, file["Version"]) for name, file in files.items()} == {
        ("nvpesvc.exe", f"{VERSION}.0"),
        ("nvpectl.exe", f"{VERSION}.0"),
        ("nvpenotify.exe", f"{VERSION}.0"),
    }
    assert components[table("ServiceInstall")["nvpe"]["Component_"]]["KeyPath"] == "nvpesvc.exe"
    assert "#%[InstallFolder]nvpesvc.exe" in {row["Value"] for row in table("Registry").values()}


def test_the_notifier_starts_at_each_logon_without_a_window_and_the_start_menu_has_the_console():
    (run,) = (row for row in table("Registry").values() if r"\CurrentVersion\Run" in row["Key"])
    assert (run["Root"], run["Value"]) == ("2", '"[InstallFolder]nvpenotify.exe"')
    image = pefile.PE(BUILD / "windows/nvpenotify.exe")
    assert image.OPTIONAL_HEADER.Subsystem == pefile.SUBSYSTEM_TYPE["IMAGE_SUBSYSTEM_WINDOWS_GUI"]
    assert b"user32.dll" not in {entry.dll.lower() for entry in image.DIRECTORY_ENTRY_IMPORT}
    assert b"LIEF" not in image.__data__[:]
    (shortcut,) = table("Shortcut").values()
    assert [shortcut[column] for column in ("Directory_", "Target", "Arguments")] == [
        "ProgramMenuFolder",
        "[InstallFolder]nvpectl.exe",
        "menu",
    ]
    assert {"CreateShortcuts", "RemoveShortcuts"} <= table("InstallExecuteSequence").keys()


def test_the_daily_task_runs_as_system_and_catches_up_a_missed_run():
    """Wine stores the task without its triggers and actions."""
    task = ElementTree.parse(deps.ROOT / "wix/daily-task.xml")
    wanted = {"UserId": "S-1-5-18", "DaysInterval": "1", "StartWhenAvailable": "true", "Arguments": "report --daily"}
    wanted["Priority"] = "5"  # the default also lowers the priority of its reads
    assert {name: task.findtext(f".//{{*}}{name}") for name in wanted} == wanted


def test_path_is_appended_to_and_cleaned_up():
    assert [(row["Name"], row["Value"]) for row in table("Environment").values()] == [
        ("=-*PATH", "[~];[InstallFolder]")
    ]


def test_the_programs_stand_alone_with_version_and_manifest():
    for name in ("nvpesvc.exe", "nvpectl.exe", "nvpenotify.exe"):
        image = pefile.PE(BUILD / "windows" / name)
        imported = {entry.dll.decode().lower() for entry in image.DIRECTORY_ENTRY_IMPORT}
        assert imported <= {f"{dll}.dll" for dll in "advapi32 authz kernel32 msvcrt ntdll user32 ws2_32 bcrypt".split()}
        assert image.OPTIONAL_HEADER.DllCharacteristics & 0x160 == 0x160
        assert image.FileInfo[0][0].StringTable[0].entries[b"OriginalFilename"] == name.encode()
        assert b">true</longPathAware>" in image.__data__[:]


def test_signing_with_ones_own_certificate(tmp_path):
    def run(line):
        return subprocess.run(line.split(), cwd=tmp_path, capture_output=True, text=True, check=True).stdout

    (tmp_path / "nvpe.msi").write_bytes(MSI.read_bytes())
    usage = "-addext extendedKeyUsage=codeSigning"
    run(f"openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=lab {usage} -keyout key -out crt")
    run("openssl pkcs12 -export -inkey key -in crt -passout pass:secret -out lab.pfx")
    (tmp_path / "password.txt").write_text("secret")
    documented = re.search(r"^osslsigncode sign .*", (deps.ROOT / "docs/admin.md").read_text(), re.MULTILINE)
    run(documented[0])
    assert "Signature verification: ok" in run("osslsigncode verify -CAfile crt -in nvpe-signed.msi")
