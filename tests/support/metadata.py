"""What nvpe and importlib.metadata each make of an environment's packages."""

import importlib.metadata
import json
import subprocess

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tools.wine import BUILD

WINDOWS = {
    "sys_platform": "win32",
    "os_name": "nt",
    "platform_system": "Windows",
    "platform_machine": "AMD64",
    "python_version": "3.9",
    "python_full_version": "3.9.13",
    "extra": "",
}
PROVIDED_BY_PYTHON = {"argparse", "python", "wsgiref"}


def read_by_nvpe(environment):
    output = subprocess.run([BUILD / "sanitized/installed_packages", environment], capture_output=True, check=True)
    return json.loads(output.stdout)


def summary(name, version, lines):
    requirements = [Requirement(" ".join(line.split())) for line in lines]  # a folded line keeps its breaks
    needed = {
        (canonicalize_name(requirement.name), requirement.specifier)
        for requirement in requirements
        if requirement.marker is None or requirement.marker.evaluate(WINDOWS)
    }
    return canonicalize_name(name), version, {pair for pair in needed if pair[0] not in PROVIDED_BY_PYTHON}


def nvpes_view(environment):
    return sorted(summary(p["name"], p["version"], p["requirements"]) for p in read_by_nvpe(environment))


def pythons_view(folders):
    found = importlib.metadata.distributions(path=[str(folder) for folder in folders])
    return sorted(summary(d.metadata["Name"], d.version, d.requires or []) for d in found)
