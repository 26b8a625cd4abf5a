"""nvpectl in Chinese. The unit tests also run each of doctor's cases in both languages."""

import os
import re
import shutil
import subprocess
import unicodedata
import zipfile

import polib
import pytest

from tests.support.lab import DATA, linux_ask, linux_ctl, put_torch
from tests.support.terminal import Terminal
from tools import dlls, rules, translations
from tools.wine import BUILD, PYTHON, TOOLS, Prefix

CTL = rf"{TOOLS}\nvpectl.exe"
LOG = DATA / "logs/paging-file.txt"
OUT_OF_MEMORY = "耗尽了内存"
ENGLISH = re.compile(r"(?<![\w-])(the|is|are|was|has|that|its|your|which|with|of|it) [a-z]", re.IGNORECASE)


def chinese(*arguments, **options):
    result = linux_ctl("--lang", "zh-CN", *arguments, **options)
    return result.stdout + result.stderr


def width(text):
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)


@pytest.fixture
def environment(tmp_path):
    site = tmp_path / "实验/Lib/site-packages"
    put_torch(site, "10.2")
    (site / "torch/lib/torch_cuda.dll").write_bytes(dlls.dll())
    (site / "torch/lib/cut.dll").write_bytes(dlls.dll()[:700])
    (tmp_path / "实验/python.exe").touch()
    return tmp_path / "实验"


@pytest.mark.parametrize(
    ("translation", "flags", "fault"),
    [
        ("{file} 在 {place|某处}", [], None),
        ("", [], "is not translated"),
        ("{file} 在 {place|某处}", ["fuzzy"], "is fuzzy"),
        ("在 {place|某处}", [], "has lost {file}"),
        ("{file} 在 {place}", [], "has lost {place|}"),
        ("{file} 在 {place|某处} {user}", [], "has gained {user}"),
        ("{file} ✓ {place|某处}", [], "has a character that code page 936 lacks"),
    ],
)
def test_a_faulty_translation_fails_the_check_and_stays_out_of_the_table(translation, flags, fault):
    catalog = polib.POFile()
    catalog.append(polib.POEntry(msgid="{file} is in {place|some place}", msgstr=translation, flags=flags))
    assert translations.fault_of(catalog[0]) == fault
    assert ("{file} is in" in translations.table_source({"a": catalog})) == (fault is None)


def test_a_missing_or_stale_message_fails_the_check():
    source = (
        """// tr("No.")\n say(tr("One " "\\"two\\"."), substr("No."), "tr(\\"No.\\")", tr_count("a", R"(b)", 2));"""
    )
    messages = list(translations.messages_in(source, is_cpp=True))
    assert messages == [translations.Message('One "two".'), translations.Message("a", "b")]
    catalog = polib.POFile()
    catalog.append(polib.POEntry(msgid="Old.", msgstr="旧。"))
    faults = translations.faults_of({"x": {messages[1]: ["x.cpp"]}}, {"x": catalog})
    assert list(faults) == ["x.po: 'a' is missing", "x.po: 'Old.' is no longer in the source"]


def test_gettext_accepts_the_catalogs():
    for catalog in translations.CATALOGS.glob("*.po"):
        subprocess.run(["msgfmt", "--check", "--output-file", os.devnull, catalog], check=True, capture_output=True)


def test_every_rules_options_and_variables_are_left_as_they_are():
    catalog = {entry.msgid: entry.msgstr for entry in translations.read_catalogs()["rules"]}
    for text in (text for rule in rules.read_rules() for text in rule.sentences()):
        typed = re.findall(r"--[\w-]+|\b[A-Z]+_\w+(?:=\w+)?|nvpectl (?!there)\w+|python -m pip [\w -]+", text)
        assert [word for word in typed if word not in catalog[text]] == [], text


def test_only_nvpectl_carries_the_table():
    assert OUT_OF_MEMORY.encode() in (BUILD / "windows/nvpectl.exe").read_bytes()
    assert OUT_OF_MEMORY.encode() not in (BUILD / "windows/nvpesvc.exe").read_bytes()


@pytest.mark.parametrize(
    ("variables", "arguments", "is_chinese"),
    [
        ({"LANG": "zh_CN.UTF-8"}, ["explain", LOG], True),
        ({"LANG": "zh_CN.UTF-8", "LC_ALL": "C"}, ["explain", LOG], False),
        ({"LANG": "zh_TW.UTF-8"}, ["explain", LOG], False),
        ({"LANG": "zh_CN.UTF-8"}, ["explain", "--lang", "en", LOG], False),
        ({}, ["--lang", "zh-CN", "explain", LOG], True),
        ({}, ["explain", LOG, "--lang=ZH-cn"], True),
    ],
)
def test_the_language_is_the_users_unless_one_is_named(variables, arguments, is_chinese):
    answer = linux_ctl(*arguments, env=variables).stdout
    assert (OUT_OF_MEMORY in answer, "ran out of memory" in answer) == (is_chinese, not is_chinese)


@pytest.mark.parametrize("arguments", [["--lang", "fr"], ["--lang=zh-TW"], ["--lang"]])
def test_a_language_that_it_lacks_is_refused(arguments):
    result = linux_ctl("explain", LOG, *arguments)
    assert (result.returncode, result.stdout, "en or zh-CN" in result.stderr) == (2, "", True)
    assert linux_ask("explain", LOG, *arguments)["error"] == "bad-usage"


def test_json_is_the_same_in_both_languages(environment):
    for command in (
        ["explain", LOG, "--env", environment],
        ["doctor", environment, "--gpu", "8.6"],
        ["inspect", environment],
        ["patch", "--dry-run", environment],
        ["config", "show"],
        ["history"],
    ):
        english, other = (linux_ctl(*command, "--json", "--lang", language) for language in ("en", "zh-CN"))
        assert (english.returncode, english.stdout) == (other.returncode, other.stdout) and "schema" in other.stdout
    assert "does not exist" in linux_ask("doctor", "nowhere", "--lang", "zh-CN")["message"]


def test_each_log_gets_the_same_findings_in_chinese_that_fits_the_screen():
    """The snapshot has the English answers. Only what is quoted from the log stays English."""
    snapshot = (DATA.parent / "snapshots/explain.txt").read_text()
    english = dict(part.split("\n", 1) for part in snapshot.split("==== ")[1:])
    for log in [*DATA.glob("logs/*.txt"), *DATA.glob("kinds/*.log")]:
        answer = chinese("explain", "--verbose", log)
        ids = [re.findall(r"^\w+ \[([\w-]+)\]:", text, re.MULTILINE) for text in (answer, english[log.name])]
        assert ids[0] == ids[1], log
        own_words = re.sub(r"(?m)^(程序.*而终止：.*(\n(?!此日志).+)*|  依据.*(\n {12}.*)*)", "", answer)
        assert not ENGLISH.search(own_words), answer
        assert not re.search("[一-龥] [一-龥]", own_words), answer
        for line in own_words.splitlines():
            assert width(line) <= 100 or line.isascii(), line
            assert line.strip()[:1] not in set("，。：；、）") and not line.endswith("（"), answer


def test_a_cause_is_confirmed_in_both_languages(environment):
    site = environment / "Lib/site-packages"
    for name, version, more in (("app", "1.0", "Requires-Dist: base<2"), ("base", "2.0", "")):
        with zipfile.ZipFile(dlls.write_wheel(environment, name, version, {f"{name}/__init__.py": b""})) as wheel:
            wheel.extractall(site)
        (site / f"{name}-{version}.dist-info/METADATA").write_text(f"Name: {name}\nVersion: {version}\n{more}\n")
    log = (
        f'Traceback (most recent call last):\n  File "{site}/app/__init__.py", line 1, in <module>\n'
        f"ImportError: cannot import name 'old' from 'base' ({site}/base/__init__.py)\n"
    )
    assert "base 2.0 is installed. (confirmed" in linux_ctl("explain", "--env", environment, input=log).stdout
    assert "安装的是 base 2.0。 (已在环境中证实)" in chinese("explain", "--env", environment, input=log)


def test_help_and_errors_leave_no_english_sentence(environment):
    commands = re.findall(r"^  ([a-z]+) ", linux_ctl("--help").stdout, re.MULTILINE)
    assert len(commands) > 15
    (environment / "bad.toml").write_text("mode = 'pach'")
    for arguments in (
        *([command, "--help"] for command in commands),
        ["--help"],
        ["docter"],
        ["status"],
        ["inspect"],
        ["inspect", environment / "nothing.dll"],
        ["inspect", environment, "--gpu", "12.8"],
        ["inspect", environment, "--gpu", "8.6"],
        ["doctor", environment, "--verbose", "--gpu", "8.6"],
        ["doctor", "--nonsense"],
        ["doctor", "--workers"],
        ["doctor", "--workers", "-3"],
        ["repair", "--undo", "--dry-run"],
        ["patch", environment],
        ["restore", environment],
        ["history", "--since", "soon"],
        ["config"],
        ["config", "check", environment / "bad.toml"],
    ):
        answer = chinese(*arguments).replace("实验", "")
        assert not answer.isascii() and not ENGLISH.search(answer), answer
        assert not re.search("Usage|OPTIONS|SUBCOMMAND|POSITIONALS|[Ee]xcludes|required|REQUIRED", answer), answer


def english_in(text):
    """Two Latin words in a row, apart from paths and commands."""
    prose = re.sub(r"schtasks .*|\S*[\\/]\S*|nvpectl \w+|--lang en|--[\w-]+", "#", text)
    return re.findall(r"\b[A-Za-z]{2,} [a-z]{2,}\b.*", prose)


def test_the_services_commands_print_no_english(lab):
    lab.put(r"empty\pyvenv.cfg", b"")
    lab.put(r"v\pyvenv.cfg", b"")
    lab.put(r"v\a.dll", dlls.dll())
    lab.put(r"v\cut.dll", dlls.dll()[:700])
    lab.start()
    for command in (
        ["status"],
        ["list", "--all"],
        ["inspect", lab.root, "--gpu", "12.0"],
        ["report", "--html", r"C:\r.html"],
        ["restore", lab.at(r"v\a.dll")],
        ["history"],
        ["pause"],
        ["status"],
        ["config", "show"],
    ):
        result = lab.ctl(*command, "--lang", "zh-CN")
        assert not result.stdout.isascii() and english_in(result.stdout + result.stderr) == [], command


def test_columns_line_up(environment):
    rows = chinese("inspect", environment).splitlines()
    starts = [width(row[: row.index(str(environment))]) for row in rows if str(environment) in row]
    heading = next(row for row in rows if row.startswith("状态"))
    assert starts[:2] == [width(heading.removesuffix("文件"))] * 2
    labelled = [row for row in chinese("explain", LOG).splitlines() if row.startswith(("  依据", "  下一步"))]
    assert [width(re.match(r" +\w+ +", row)[0]) for row in labelled] == [12, 12]


def test_a_command_in_advice_has_a_line_of_its_own():
    answer = chinese("explain", input="ModuleNotFoundError: No module named 'pkg_resources'\n")
    assert 'python -m pip install "setuptools<70"' in [line.strip() for line in answer.splitlines()]


@pytest.fixture(scope="module")
def chinese_windows(tmp_path_factory):
    """Wine takes the display language and the code pages from the locale."""
    locales = tmp_path_factory.mktemp("locales")
    subprocess.run(["localedef", "-i", "zh_CN", "-f", "UTF-8", locales / "zh_CN.UTF-8"], check=True)
    with Prefix() as wine:
        wine.environment |= {"LOCPATH": str(locales), "LC_ALL": "zh_CN.UTF-8"}
        shutil.copy(LOG, wine.path(r"D:\log.txt"))
        yield wine


def test_a_pth_file_in_the_machines_code_page_is_read_as_python_reads_it(chinese_windows):
    chinese_windows.put(r"D:\venv\pyvenv.cfg", b"")
    chinese_windows.put(r"D:\venv\Lib\site-packages\mine.pth", r"D:\实验".encode("gbk"))
    chinese_windows.put(r"D:\实验\torch\version.py", b"__version__ = '2.5.1'")
    assert chinese_windows.ask("doctor", r"D:\venv")["torch"] == "2.5.1"


def at_a_console(wine, code):
    """Runs Python there, with `explain` as the command, and returns the words that it prints."""
    start = (
        "import ctypes, subprocess; kernel = ctypes.windll.kernel32\n"
        rf"explain = [r'{CTL}', 'explain', r'D:\log.txt']"
    )
    wine.put(r"D:\console.py", f"{start}\n{code}".encode())
    terminal = Terminal(wine, PYTHON, r"D:\console.py")
    assert terminal.finish() == 0, terminal.text
    return terminal.text


def test_a_console_in_code_page_936_shows_chinese_unasked(chinese_windows):
    shown = at_a_console(
        chinese_windows,
        "print(hex(kernel.GetUserDefaultUILanguage()), kernel.GetConsoleOutputCP(), flush=True)\n"
        "subprocess.run(explain)",
    )
    assert "0x804 936" in shown
    wanted = chinese("explain", LOG)
    assert re.sub(r"[\0-~]", "", shown) == re.sub(r"[\0-~]", "", wanted)


def test_there_a_pipe_gets_the_consoles_code_page_and_a_file_gets_utf_8(chinese_windows):
    at_a_console(
        chinese_windows,
        r"""
def keep(name, command): open(rf'D:\{name}', 'wb').write(subprocess.run(command, stdout=subprocess.PIPE).stdout)
keep('pipe', explain)
subprocess.run(explain, stdout=open(r'D:\file', 'wb'))
kernel.SetConsoleOutputCP(65001)
keep('pipe-65001', explain)
""",
    )
    written = {name: chinese_windows.path(rf"D:\{name}").read_bytes() for name in ("pipe", "file", "pipe-65001")}
    assert written["pipe"].decode("gbk") == written["file"].decode() == written["pipe-65001"].decode()
    assert OUT_OF_MEMORY in written["file"].decode()


def test_run_takes_the_language_only_before_its_command(chinese_windows):
    job = [PYTHON, "-c", "import sys; print(sys.argv[1:]); import cv2", "--lang", "xx"]
    for own, words in (
        ([], "命令失败"),
        (["--lang", "en"], "the command failed"),
        (["--lang=en"], "the command failed"),
    ):
        terminal = Terminal(chinese_windows, CTL, "run", *own, *job)
        assert terminal.finish() == 1
        assert "['--lang', 'xx']" in terminal.text and words.replace(" ", "") in terminal.text.replace(" ", "")
