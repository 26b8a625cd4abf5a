"""What every Python of a repair runs at its start, because this file is on PYTHONPATH. It must run on Python 3.6.

It keeps new bytecode out of the environment. If NVPE_TRIAL names a trial, it puts the trial's packages in the place of
the environment's own. The program is still the environment's python.exe, so launchers and kernels get the trial too.
"""

import _imp
import importlib.machinery
import importlib.util
import marshal
import os
import site
import sys

HERE = os.path.dirname(os.path.abspath(__file__))


def is_same_path(first: str, second: str) -> bool:
    return os.path.normcase(os.path.abspath(first)) == os.path.normcase(os.path.abspath(second))


def cache_bytecode_here() -> None:
    """PYTHONPYCACHEPREFIX would also ignore the bytecode that the environment has."""
    sys.dont_write_bytecode = True
    if not hasattr(importlib.util, "source_hash"):
        return
    compile_source = importlib.machinery.SourceFileLoader.source_to_code

    def source_to_code(loader: object, data: object, path: object, *more: object, **options: object) -> object:
        if not isinstance(data, bytes) or not isinstance(path, str) or options or sys.flags.optimize:
            return compile_source(loader, data, path, *more, **options)  # type: ignore[arg-type]
        cached = os.path.join(HERE, "bytecode", importlib.util.source_hash(data).hex())
        try:
            with open(cached, "rb") as file:
                code = marshal.loads(file.read())
            _imp._fix_co_filename(code, path)  # type: ignore[attr-defined]
        except (OSError, EOFError, ValueError):  # missing, or another Python is still writing it
            code = compile_source(loader, data, path, *more)  # type: ignore[arg-type]
            try:
                with open(cached, "xb") as draft:
                    draft.write(marshal.dumps(code))
            except OSError:
                pass
        return code

    importlib.machinery.SourceFileLoader.source_to_code = source_to_code  # type: ignore[assignment, method-assign]


def hide(folder: str, names: "set[str]") -> None:
    """From imports, and from importlib.metadata and pkg_resources, which list the folder."""
    stems = {name.partition(".")[0] for name in names if "." not in name or name.endswith((".py", ".pyd"))}
    stems.discard("sitecustomize")
    for module in [module for module in sys.modules if module.partition(".")[0].lower() in stems]:
        del sys.modules[module]  # a .pth file has imported it
    importlib.machinery.PathFinder.find_spec("nvpe", [folder])  # so that the folder has a finder
    finder = sys.path_importer_cache[folder]
    assert finder
    find_spec, list_folder = finder.find_spec, os.listdir
    finder.find_spec = lambda name, target=None: None if name.lower() in stems else find_spec(name, target)  # type: ignore[method-assign]

    class Listdir:
        """Before Python 3.11, pathlib keeps os.listdir in a class, where a function would become a method."""

        def __call__(self, path: object = ".") -> object:
            entries = list_folder(path)  # type: ignore[call-overload]
            if isinstance(path, (str, os.PathLike)) and is_same_path(str(path), folder):
                return [entry for entry in entries if entry.lower() not in names]
            return entries

    os.listdir = Listdir()  # type: ignore[assignment]


def enter_trial(description: str) -> None:
    with open(description, encoding="utf-8") as file:
        fields = [line.rstrip("\n").split("\t") for line in file]

    def values(key: str) -> "list[str]":
        return [value for name, value in fields if name == key]

    real = next((folder for folder in sys.path if is_same_path(folder, values("real")[0])), None)
    if real is None:
        return  # this Python belongs to another environment
    hide(real, {name.lower() for name in values("hidden")})
    sys.path.insert(sys.path.index(real), values("trial")[0])
    site.addsitedir(values("trial")[0])
    for folder in filter(os.path.isdir, values("dlls")):
        os.environ["PATH"] = folder + os.pathsep + os.environ.get("PATH", "")
        if hasattr(os, "add_dll_directory"):
            os.add_dll_directory(folder)
    real_scripts, trial_scripts = values("scripts")
    if any(is_same_path(folder, real_scripts) for folder in os.environ.get("PATH", "").split(os.pathsep) if folder):
        os.environ["PATH"] = trial_scripts + os.pathsep + os.environ["PATH"]
    open(values("proof")[0], "w").close()


def list_modules_at_exit() -> None:
    end = os._exit

    def list_and_end(code: int) -> None:
        names = [name for name, module in list(sys.modules.items()) if "." not in name and is_from_a_file(module)]
        os.write(1, ("\nnvpe: loaded " + " ".join(names) + "\n").encode())
        end(code)

    os._exit = list_and_end  # type: ignore[assignment]


def is_from_a_file(module: object) -> bool:
    """Without asking the module, which would make a lazy one load."""
    return type(module) is type(sys) and bool(vars(module).get("__file__"))


def run_hidden_sitecustomize() -> None:
    others = [folder for folder in sys.path if not is_same_path(folder, HERE)]
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", others)
    if spec and spec.loader:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


cache_bytecode_here()
if "NVPE_TRIAL" in os.environ:
    enter_trial(os.environ["NVPE_TRIAL"])
if "NVPE_RUN_NOTES" in os.environ:
    importlib.import_module("_nvpe_watch")
if os.environ.pop("NVPE_LIST_MODULES", ""):
    list_modules_at_exit()
run_hidden_sitecustomize()
