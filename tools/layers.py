"""Checks that includes run one way: a layer includes only itself and the layers that it is built on."""

import re
import subprocess
import sys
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
    "platform": {"core", "config", "protocol"},
    "service/engine": SHARED,
    "service": SHARED | {"platform", "service/engine"},
    "notify/rules": {"core", "protocol", "diagnose"},
    "notify": {"core", "protocol", "platform", "notify/rules"},
    "client": SHARED | {"python", "diagnose", "platform"},
    "cli": SHARED | {"python", "diagnose", "platform", "notify/rules", "client"},
    "wix": {"core", "config", "platform"},
}


def layer_of(path: str) -> str | None:
    return next((layer for layer in BUILT_ON if path.startswith(f"{layer}/")), None)


def wrong_includes(path: str, text: str) -> list[str]:
    layer = layer_of(path)
    if layer is None:
        return [f"{path} is in no layer"]
    allowed = BUILT_ON[layer] | {layer}
    included = re.findall(r'^\s*#\s*include\s*"(.*)"', text, re.MULTILINE)
    return [f"{path} must not include {name}" for name in included if layer_of(name) not in allowed or ".." in name]


def main() -> None:
    command = ["git", "ls-files", "--cached", "--others", "--exclude-standard", "*.h", "*.cpp", ":!tests"]
    paths = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout.splitlines()
    faults = [fault for path in paths for fault in wrong_includes(path, Path(ROOT, path).read_text())]
    sys.exit("\n".join(faults) or 0)


if __name__ == "__main__":
    main()
