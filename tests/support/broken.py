"""Environments that are broken on purpose, with a folder of wheels as their only index."""

import hashlib
import itertools
import zipfile

from tools import deps, dlls
from tools.wine import BUILD, TOOLS

numbers = itertools.count()


def contents_of(folder):
    """Every name below it, with each file's hash."""
    return {
        str(path.relative_to(folder)): path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest()
        for path in folder.rglob("*")
    }


class Shelf:
    """A venv, and the wheels that its installer can get."""

    def __init__(self, wine, folder=None):
        self.wine, self.home = wine, rf"D:\case {next(numbers)}"
        self.folder, self.wheels = rf"{self.home}\{folder or 'venv'}", rf"D:\wheels{next(numbers)}"
        wine.path(self.wheels).mkdir()
        wine.make_venv(self.folder)
        self.site = wine.path(rf"{self.folder}\Lib\site-packages")
        self.variables = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": self.wheels}

    def offer(self, name, version, code="", requires=(), files=None):
        files = files or {f"{name}/__init__.py": code.encode()}
        return dlls.write_wheel(self.wine.path(self.wheels), name, version, files, requires)

    def install(self, *requirements):
        self.wine.pip(self.folder, "install", "--no-index", "--no-deps", "--find-links", self.wheels, *requirements)

    def ctl(self, *arguments):
        return self.wine.ctl(*arguments, self.folder, variables=self.variables)

    def ask(self, *arguments):
        return self.wine.ask(*arguments, self.folder, variables=self.variables)

    def python(self, code):
        return self.wine.run(rf"{self.folder}\Scripts\python.exe", "-B", "-c", code)

    def imports(self, module):
        return self.python(f"import {module}").returncode == 0

    def contents(self):
        return contents_of(self.wine.path(self.folder))

    def versions(self):
        return sorted(path.stem for path in self.site.glob("*.dist-info"))


def put_uv(wine):
    """Returns the folder to put on PATH."""

    with zipfile.ZipFile(next(deps.need("uv-wheel").glob("*.whl"))) as wheel:
        program = wheel.read(next(name for name in wheel.namelist() if name.endswith("/uv.exe")))
    wine.put(rf"{TOOLS}\uv\uv.exe", program)
    wine.put(rf"{TOOLS}\uv\bcryptprimitives.dll", (BUILD / "windows/bcryptprimitives.dll").read_bytes())
    return rf"{TOOLS}\uv"


def put_conda(wine):
    """Returns the variables with which `conda` can be found and started."""
    conda = rf"{TOOLS}\conda"
    if not wine.path(conda).exists():
        wine.path(conda).symlink_to(deps.need("windows-conda"))
    wine.put(rf"{TOOLS}\condabin\conda.bat", rf"@{conda}\python.exe -m conda %*".encode())
    return {
        "WINEPATH": rf"{TOOLS}\condabin;{conda}\Library\bin",
        "CONDA_SOLVER": "classic",
        "WINEDLLOVERRIDES": wine.environment["WINEDLLOVERRIDES"] + ";ucrtbase=n,b",
    }
