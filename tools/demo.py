"""The main job from end to end, under Wine."""

import resource
import sys
import textwrap

from tools import deps, dlls
from tools.wine import BUILD, INSTALLED, PROBE, Prefix, wait_until
from tools.workers import install_real_wheel, running_job

VENV = r"D:\envs\lab"
DLL = rf"{VENV}\Lib\site-packages\ctranslate2\ctranslate2.dll"
WHEELS = r"D:\wheels"


def heading(text: str) -> None:
    print(f"\n== {text}", flush=True)


def show(text: str) -> None:
    print(textwrap.indent(text.rstrip(), "   "), flush=True)


def expect(holds: bool, what: str) -> None:
    if not holds:
        sys.exit(f"The demo failed: expected {what}.")


def install(wine: Prefix) -> None:
    heading(r"1. msiexec /i nvpe.msi /qn ROOTS=D:\envs ALLOW_UNCONFINED=1")
    show("Wine enforces no restricted token, so without the last property the service would only audit.")
    wine.path(r"D:\envs").mkdir()
    code, log = wine.msiexec("/i", BUILD / "nvpe.msi", ROOTS=r"D:\envs", ALLOW_UNCONFINED="1")
    expect(code == 0, f"the install to succeed:\n{log}")
    state = wine.run("sc", "query", "nvpe").stdout
    show("\n".join(line for line in state.splitlines() if "SERVICE_NAME" in line or "STATE" in line))
    expect("RUNNING" in state, "the service to run")


def pip_install(wine: Prefix) -> None:
    heading("2. pip install ctranslate2 2.24.0 (from PyPI, built with a CUDA older than 11.7)")
    show(install_real_wheel(wine, VENV))

    heading("3. The service patches the DLL and reports it to the Event Log")
    wait_until(lambda: any(number == 200 for number, _ in wine.events()))
    show("\n".join(f"event {number}: {text}" for number, text in wine.events()))

    heading("4. nvpectl status")
    status = wine.run(rf"{INSTALLED}\nvpectl.exe", "status")
    show(status.stdout)
    expect(status.returncode == 0 and "ctranslate2.dll" in status.stdout, "status to show the patched file")


def measure_job(wine: Prefix) -> int:
    with running_job(wine, VENV, workers=4):
        show(wine.ctl("top").stdout)
        writable: int = wine.ask("top")["jobs"][0]["writable_gpu_bytes"]
    return writable


def show_top(wine: Prefix) -> None:
    heading("5. nvpectl top, while four workers have the wheel loaded as shipped")
    show("Under Wine, the machine's commit in the first line is Linux's memory.")
    wine.ctl("restore", DLL, check=True)
    shipped = measure_job(wine)
    heading("6. The same job, once patched")
    wine.ctl("patch", DLL, check=True)
    expect(shipped > 0 and measure_job(wine) == 0, "the patch to take the writable GPU code away")
    heading("7. nvpectl history")
    show(wine.ctl("history").stdout)


def show_effect(wine: Prefix) -> None:
    heading("8. The error itself")

    def limit_memory() -> None:
        resource.setrlimit(resource.RLIMIT_DATA, (1000 << 20, 1000 << 20))

    large = [rf"D:\large\{name}.dll" for name in "ab"]
    for path in large:
        dlls.write_large_dll(wine.path(path), 680)
    before = wine.run(PROBE, "load", *large, preexec_fn=limit_memory)
    wine.ctl("patch", r"D:\large", check=True)
    after = wine.run(PROBE, "load", *large, preexec_fn=limit_memory)
    show("Two generated 680 MB DLLs under a 1000 MB memory limit, which stands in for Windows' error 1455:")
    for label, result in (("as shipped", before), ("patched", after)):
        outcome = "both load" if result.returncode == 0 else "the load fails"
        show(f"  {label + ':':12}{outcome} ({', '.join(result.stdout.splitlines())})")
    expect(before.returncode != 0 and after.returncode == 0, "the load to fail before the patch and succeed after it")


def offline_variables(wine: Prefix) -> dict[str, str]:
    # NumPy needs Microsoft's own C runtime, which this Python brings.
    runtime = {"WINEDLLOVERRIDES": wine.environment["WINEDLLOVERRIDES"] + ";ucrtbase=n,b"}
    return runtime | {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": WHEELS, "PIP_COMPILE": "0"}


def repair(wine: Prefix) -> None:
    heading("9. Another failure: pip gives h5py 3.10 a NumPy that it was not built for")
    venv = r"D:\envs\course"
    for name in ("h5py-wheel", "numpy-1-wheel", "numpy-2-wheel"):
        wheel = next(deps.need(name).glob("*.whl"))
        wine.put(rf"{WHEELS}\{wheel.name}", wheel.read_bytes())
    wine.make_venv(venv)
    show(
        wine.pip(venv, "install", "--no-compile", "--no-index", "--find-links", WHEELS, "h5py").stdout.splitlines()[-1]
    )
    variables = offline_variables(wine)
    job = ["run", rf"{venv}\Scripts\python.exe", "-c", "import h5py; print('h5py', h5py.__version__, 'works')"]

    heading('10. nvpectl run python -c "import h5py"')
    failed = wine.ctl(*job, variables=variables)
    show(failed.stderr)
    expect(failed.returncode == 1 and "NumPy" in failed.stderr, "the import to fail, and its cause to be named")
    heading("11. nvpectl repair --yes")
    repaired = wine.ctl("repair", "--yes", venv, variables=variables)
    show(repaired.stdout + repaired.stderr)
    heading("12. The same command again")
    again = wine.ctl(*job, variables=variables)
    show(again.stdout + again.stderr)
    expect(repaired.returncode == 0 and again.returncode == 0, "the repaired environment to work")


def repair_old_project(wine: Prefix) -> None:
    heading("13. An old project: every package can be imported, but its script was written for NumPy 1")
    venv, script = r"D:\envs\thesis", r"D:\thesis\train.py"
    wine.put(script, b"import numpy as np\n\nbest_loss = np.Inf\nprint('training starts with', best_loss)\n")
    wine.make_venv(venv)
    wine.pip(venv, "install", "--no-compile", "--no-index", "--find-links", WHEELS, "numpy")
    command = [rf"{venv}\Scripts\python.exe", script]
    failed = wine.ctl("run", *command, variables=offline_variables(wine))
    show(failed.stderr)
    expect(failed.returncode == 1 and "nvpectl repair -- " in failed.stderr, "the script to fail")
    heading("14. nvpectl repair --yes -- python train.py")
    repaired = wine.ctl("repair", "--yes", "--", *command, variables=offline_variables(wine))
    show(repaired.stdout + repaired.stderr)
    heading("15. python train.py")
    again = wine.run(*command, variables=offline_variables(wine))
    show(again.stdout + again.stderr)
    expect(repaired.returncode == 0 and again.returncode == 0, "the script to work")


def main() -> None:
    print("==> Starting a Wine prefix", flush=True)
    with Prefix() as wine:
        install(wine)
        pip_install(wine)
        show_top(wine)
        show_effect(wine)
        repair(wine)
        repair_old_project(wine)
    print("\nAll of this ran under Wine. On real Windows, `nvpectl selftest` measures what Wine cannot show.")


if __name__ == "__main__":
    main()
