"""Package metadata in awkward forms, with importlib.metadata as the judge."""

import random
import sysconfig
import zipfile

import pytest

from tests.support.lab import linux_ask
from tests.support.metadata import nvpes_view, pythons_view, read_by_nvpe

HEAD = "Metadata-Version: 2.1\nName: My.Lib\nVersion: 1.0+a.b\n"
EGG = {"PKG-INFO": HEAD, "requires.txt": 'base>=1\n\n[:os_name == "posix"]\nunix\n\n[docs]\nsphinx\n'}


def inside(folder, files):
    return {f"{folder}/{name}": text for name, text in files.items()}


def metadata(text):
    return {"my_lib-1.0+a.b.dist-info/METADATA": text}


LAYOUTS = {
    "escaped version": {"my_lib-1.0_a.b.dist-info/METADATA": HEAD},
    "epoch": {"my_lib-1_2.0.dist-info/METADATA": HEAD.replace("1.0+a.b", "1!2.0")},
    "hyphen in the name": {"my-lib-1.0+a.b.dist-info/METADATA": HEAD},
    "no version in the name": {"my_lib.dist-info/METADATA": HEAD},
    "other letter case": metadata("name: MY__LIB\nVERSION: 1.0\nrequires-dist: BASE >= 1.0RC1\n"),
    "folded marker": metadata(HEAD + 'Requires-Dist: unix>=1\n  ; os_name == "posix"\n'),
    "folded range": metadata(HEAD + "Requires-Dist: base>=1,\r\n\t<2\n"),
    "field in the description": metadata(HEAD + "\nWrite this:\nRequires-Dist: other\n"),
    "field in a licence": metadata(HEAD + "License: a\n        \n        Requires-Dist: other\nRequires-Dist: base\n"),
    "standard library": metadata(HEAD + "Requires-Dist: argparse>=1.1\nRequires-Dist: wsgiref\n"),
    "extra or platform": metadata(HEAD + 'Requires-Dist: base; extra == "x" or os_name == "nt"\n'),
    "egg-info folder": inside("My.Lib-1.0_a.b-py3.9.egg-info", EGG),
    "egg-info file": {"My.Lib-1.0_a.b-py3.9.egg-info": HEAD},
    "egg folder": inside("my_lib-1.0-py3.9.egg/EGG-INFO", EGG),
    "zipped egg": {"my_lib-1.0-py3.9.egg": (zipfile.ZIP_DEFLATED, EGG)},
    "stored egg": {"my_lib-1.0-py3.9.egg": (zipfile.ZIP_STORED, EGG)},
}


def make_environment(top, files):
    """Returns its sys.path."""
    site = top / "Lib/site-packages"
    site.mkdir(parents=True)
    (top / "pyvenv.cfg").write_text("version = 3.9.13\n")
    for name, content in {"base-1.5.dist-info/METADATA": "Name: base\nVersion: 1.5\n", **files}.items():
        (site / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            (site / name).write_bytes(content.encode())
            continue
        with zipfile.ZipFile(site / name, "w", content[0]) as archive:
            for inner, text in inside("EGG-INFO", content[1]).items():
                archive.writestr(inner, text)
    eggs = list(site.glob("*.egg"))
    (site / "easy-install.pth").write_text("".join(f"./{egg.name}\n" for egg in eggs))
    return [site, *eggs]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_layout_is_read_as_python_reads_it_and_raises_no_alarm(tmp_path, layout):
    folders = make_environment(tmp_path, LAYOUTS[layout])
    (version,) = [version for name, version, _ in pythons_view(folders) if name == "my-lib"]
    (folders[0] / "app-1.dist-info").mkdir()
    (folders[0] / "app-1.dist-info/METADATA").write_text(f"Name: app\nVersion: 1\nRequires-Dist: my-lib=={version}\n")
    assert [finding["summary"] for finding in linux_ask("doctor", tmp_path)["findings"]] == []
    assert nvpes_view(tmp_path) == pythons_view(folders)


def test_real_packages_are_read_as_python_reads_them(tmp_path):
    site = sysconfig.get_path("purelib")
    (tmp_path / "Lib").mkdir()
    (tmp_path / "Lib/site-packages").symlink_to(site)
    (tmp_path / "pyvenv.cfg").write_text("version = 3.9.13\n")
    expected = pythons_view([site])
    assert len(expected) > 10
    assert nvpes_view(tmp_path) == expected


def test_a_damaged_egg_does_not_hide_the_other_packages(tmp_path):
    site, egg = make_environment(tmp_path, LAYOUTS["zipped egg"])
    sound = egg.read_bytes()
    chance = random.Random(1)
    for number in range(200):
        damaged = bytearray(sound[: chance.choice([len(sound), chance.randrange(1, len(sound))])])
        for _ in range(3):
            damaged[chance.randrange(len(damaged))] = chance.choice([0, 255, chance.randrange(256)])
        (site / f"p{number}-1.egg").write_bytes(damaged)
    (site / "easy-install.pth").write_text("".join(f"./{path.name}\n" for path in site.glob("*.egg")))
    assert {"base", "my-lib"} <= {package["name"] for package in read_by_nvpe(tmp_path)}
