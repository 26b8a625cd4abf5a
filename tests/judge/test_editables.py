"""Editable installs made by the real build backends, with Python's own imports as the judge."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.metadata import read_by_nvpe

TOOLS = "setuptools wheel hatchling editables flit_core pdm-backend poetry-core scikit-build-core meson-python ninja"
SETUPTOOLS = "setuptools.build_meta"
HATCH = "[tool.hatch.build.targets.wheel]\npackages = "
MAPPED = (
    '[tool.setuptools]\npackages = ["beta", "gamma", "ns.inner"]\npy-modules = ["single"]\n'
    '[tool.setuptools.package-dir]\ngamma = "other/g"'
)
# The backend, its settings, and the folder of each package. No package is named like its project.
PROJECTS = {
    "st-src": (SETUPTOOLS, "", {"alpha": "src/alpha", "alpha2": "src/alpha2"}),
    "st-finder": (SETUPTOOLS, MAPPED, {"beta": "beta", "gamma": "other/g", "ns.inner": "ns/inner"}),
    "hatch-pth": ("hatchling.build", HATCH + '["delta"]', {"delta": "delta"}),
    "hatch-hook": ("hatchling.build", HATCH + '["eps"]\ndev-mode-exact = true', {"eps": "eps"}),
    "flit-pth": ("flit_core.buildapi", '[tool.flit.module]\nname = "zeta"', {"zeta": "zeta"}),
    "pdm-pth": ("pdm.backend", "", {"eta": "src/eta"}),
    "pdm-hook": ("pdm.backend", '[tool.pdm.build]\neditable-backend = "editables"', {"theta": "src/theta"}),
    "poetry-pth": (
        "poetry.core.masonry.api",
        '[tool.poetry]\npackages = [{include = "iota", from = "lib"}, {include = "kappa"}]',
        {"iota": "lib/iota", "kappa": "kappa"},
    ),
    "skbuild-hook": (
        "scikit_build_core.build",
        '[tool.scikit-build]\nwheel.packages = ["src/lam"]',
        {"lam": "src/lam"},
    ),
    "meson-hook": ("mesonpy", "", {"mu": "mu"}),
}
OTHER_FILES = {
    "single.py": "",
    "train.py": "raise SystemExit('a script was imported')",
    "tests/__init__.py": "",
    "CMakeLists.txt": "cmake_minimum_required(VERSION 3.15)\nproject(x NONE)\n",
    "meson.build": "project('x')\nimport('python').find_installation().install_sources('mu/__init__.py', subdir: 'mu')",
}


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    top = tmp_path_factory.mktemp("editables")
    venv = top / "venv"
    subprocess.run([sys.executable, "-m", "venv", venv], check=True)
    (venv / "Lib").symlink_to(next(venv.glob("lib/python3*")))
    for name, (backend, settings, packages) in PROJECTS.items():
        project = f'[project]\nname = "{name}"\nversion = "1.0"\ndescription = "x"\n{settings}\n'
        files = {"pyproject.toml": f'[build-system]\nrequires = []\nbuild-backend = "{backend}"\n{project}'}
        for file, text in (files | OTHER_FILES | {f"{path}/__init__.py": "" for path in packages.values()}).items():
            (top / name / file).parent.mkdir(parents=True, exist_ok=True)
            (top / name / file).write_text(text)
    install = [venv / "bin/python", "-m", "pip", "install", "-q"]
    subprocess.run([*install, *TOOLS.split()], check=True)
    editables = [word for name in PROJECTS for word in ("-e", top / name)]
    variables = os.environ | {"PATH": f"{venv / 'bin'}:{os.environ['PATH']}"}
    subprocess.run([*install, "--no-build-isolation", *editables], check=True, env=variables)
    return venv


@pytest.mark.parametrize("project", PROJECTS)
def test_each_package_is_known_and_imported_from_a_known_folder(environment, project):
    (package,) = [package for package in read_by_nvpe(environment) if package["name"] == project]
    assert sorted(package["modules"]) == sorted(PROJECTS[project][2])
    for module in package["modules"]:
        command = [environment / "bin/python", "-c", f"import {module}; print({module}.__file__)"]
        file = Path(subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip())
        assert any(file.is_relative_to(folder) for folder in package["source_folders"])
