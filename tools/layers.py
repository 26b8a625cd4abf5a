"""Checks that includes run one way: a layer includes only the layers that it is built on, and has no cycle."""

import posixpath
import re
import subprocess
import sys
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from tools.deps import ROOT

SHARED = {"core", "config", "access", "protocol"}
BUILT_ON = {
    "core": set(),
    "config": {"core"},
    "access": {"core", "config"},
    "protocol": {"core", "config"},
    "python": {"core"},
    "diagnose": {"core", "python"},
    "repair/transaction": {"core", "python"},
    "repair": {"core", "python", "diagnose", "repair/transaction"},
    "setup": {"core", "python", "diagnose", "repair"},
    "platform": {"core", "config", "protocol"},
    "service/engine": SHARED,
    "service": SHARED | {"platform", "service/engine"},
    "notify/rules": {"core", "protocol", "python", "diagnose"},
    "notify": {"core", "protocol", "platform", "notify/rules"},
    "report/pages": {"core", "diagnose", "report"},
    "report": {"core", "config", "protocol", "python", "diagnose"},
    "client": SHARED | {"python", "diagnose", "platform", "repair", "repair/transaction", "setup", "report"},
    "selftest": SHARED | {"platform", "report", "client"},
    "cli": SHARED
    | {"python", "diagnose", "platform", "notify/rules", "report", "report/pages", "client", "selftest"}
    | {"repair", "repair/transaction", "setup"},
    "wix": {"core", "config", "platform"},
}


def layer_of(path: str) -> str | None:
    return next((layer for layer in BUILT_ON if path.startswith(f"{layer}/")), None)


def includes_of(text: str) -> list[str]:
    return re.findall(r'^\s*#\s*include\s*"(.*)"', text, re.MULTILINE)


def wrong_includes(path: str, text: str) -> list[str]:
    layer = layer_of(path)
    if layer is None:
        return [f"{path} is in no layer"]
    allowed = BUILT_ON[layer] | {layer}
    wrong = [name for name in includes_of(text) if layer_of(name) not in allowed or ".." in name]
    return [f"{path} must not include {name}" for name in wrong]


def cycles(sources: dict[str, str]) -> list[str]:
    """Subfolders must not include each other in a circle, and neither must headers."""
    folders: dict[str, set[str]] = defaultdict(set)
    for path, text in sources.items():
        own = posixpath.dirname(path)
        others = {posixpath.dirname(name) for name in includes_of(text)}
        # A folder's own files are both what its subfolders share and what ties them together.
        folders[own] |= {other for other in others if not f"{own}/".startswith(f"{other}/")}
    headers = {path: set(includes_of(text)) for path, text in sources.items()}
    faults = []
    for graph in (folders, headers):
        try:
            TopologicalSorter(graph).prepare()
        except CycleError as error:
            faults.append("includes form a cycle: " + " <- ".join(error.args[1]))
    return faults


def main() -> None:
    command = ["git", "ls-files", "--cached", "--others", "--exclude-standard", "*.h", "*.cpp", ":!tests"]
    paths = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout.splitlines()
    sources = {path: Path(ROOT, path).read_text() for path in paths}
    faults = [fault for path, text in sources.items() for fault in wrong_includes(path, text)]
    sys.exit("\n".join(faults + cycles(sources)) or 0)


if __name__ == "__main__":
    main()
