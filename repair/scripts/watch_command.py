"""Runs inside every Python of the user's command, and notes what its output does not show. It must run on Python 3.6.

Each process writes lines of tab-separated fields to its own file in NVPE_RUN_NOTES. After NVPE_RUN_LIMIT seconds it
notes where it is, and interrupts itself as Ctrl+C would. It imports little, so that the program sees no difference.
"""

import _thread
import atexit
import os
import sys
import time

NOTES = os.environ["NVPE_RUN_NOTES"]
OWN_NOTES = os.path.join(NOTES, f"{time.time():.6f}-{os.getpid()}.tsv")
STILL_STARTING = os.path.join(NOTES, "starting")
LIMIT = float(os.environ["NVPE_RUN_LIMIT"])
DEADLINE = float(os.environ.setdefault("NVPE_RUN_DEADLINE", str(time.time() + LIMIT)))
SAMPLE_SECONDS = min(4.0, LIMIT / 2)
BUSY_SHARE = 0.02
LONGEST_STATEMENT = 12


def note(*fields: object) -> None:
    with open(OWN_NOTES, "a", encoding="utf-8", errors="replace") as file:
        file.write("\t".join(map(str, fields)) + "\n")


def say(word: str) -> None:
    try:  # noqa: SIM105
        os.write(2, f"\nnvpe: {word}\n".encode())
    except OSError:  # pythonw has no standard error
        pass


def is_in_package(path: str) -> bool:
    return "site-packages" in path


def stack_of(thread: int) -> "list[tuple[str, int, str]]":
    frames, frame = [], sys._current_frames().get(thread)
    while frame:
        frames.append((frame.f_code.co_filename, frame.f_lineno, frame.f_code.co_name))
        frame = frame.f_back
    return frames[::-1]


def is_starting(frames: "list[tuple[str, int, str]]", is_busy: bool) -> bool:
    """A slow import or a compiler can still fail, and a build that is stopped leaves its lock behind."""
    is_building = any(function == "_run_ninja_build" for _, _, function in frames)
    modules = [path for path, _, function in frames if function == "<module>"]
    is_importing = any("importlib" in path for path, _, _ in frames) and bool(modules) and is_in_package(modules[-1])
    return is_building or (is_busy and is_importing)


def is_any_process_starting() -> bool:
    time.sleep(SAMPLE_SECONDS / 8)  # the others decide at the same moment
    return os.path.exists(STILL_STARTING) and time.time() - os.path.getmtime(STILL_STARTING) < SAMPLE_SECONDS * 1.5


def is_serving() -> bool:
    import gc

    socket = sys.modules.get("socket")
    for item in gc.get_objects():
        try:
            if socket and issubclass(type(item), socket.socket) and item.getsockopt(0xFFFF, socket.SO_ACCEPTCONN):
                return True
        except OSError:
            continue
    return False


def line_after_loop(path: str, line: int) -> int:
    """In a loop, the program may have been through every line of it."""
    import ast
    import linecache

    try:
        nodes = list(ast.walk(ast.parse("".join(linecache.getlines(path)))))
    except (SyntaxError, ValueError):
        return line
    for loop in (node for node in nodes if isinstance(node, (ast.For, ast.While))):
        last = max(getattr(node, "lineno", 0) for node in ast.walk(loop))
        if loop.lineno <= line <= last:
            return last + 1
    return line


def stop_at_the_limit(main_thread: int) -> None:
    time.sleep(max(0.0, DEADLINE - SAMPLE_SECONDS - time.time()))
    while True:
        before = time.process_time()
        time.sleep(SAMPLE_SECONDS)
        is_busy, frames = time.process_time() - before > SAMPLE_SECONDS * BUSY_SHARE, stack_of(main_thread)
        if is_starting(frames, is_busy):
            with open(STILL_STARTING, "w") as marker:
                marker.write("starting")
        elif not is_any_process_starting():
            break
    for path, line, function in frames:
        note("frame", path, line if is_in_package(path) else line_after_loop(path, line), function)
    note("stopped", "busy" if is_busy or is_serving() else "idle")
    say("stopping")
    interrupt()


def interrupt() -> None:
    import signal

    atexit.unregister(describe_failure)
    if hasattr(signal, "raise_signal"):
        signal.raise_signal(signal.SIGINT)  # this one also ends a sleep
    else:
        _thread.interrupt_main()


def wait_to_be_ended() -> None:
    """A batch file must not go on to its next line after an interruption."""
    if time.time() >= DEADLINE and os.path.exists(OWN_NOTES):
        with open(OWN_NOTES, encoding="utf-8") as file:
            was_stopped = "\nstopped\t" in file.read()
        if was_stopped and IS_FIRST:
            say("stopped")
            time.sleep(30)


def modules_of(value: object) -> "list[str]":
    if isinstance(value, type(sys)):
        return [value.__name__]
    kinds = value.__mro__ if isinstance(value, type) else type(value).__mro__
    own = [value.__module__] if isinstance(value, type(modules_of)) else []
    return [name for name in own + [kind.__module__ for kind in kinds] if isinstance(name, str)]


def installed_modules_of(value: object) -> "list[str]":
    def is_installed(name: str) -> bool:
        top = sys.modules.get(name.partition(".")[0])
        return top is not None and is_in_package(str(vars(top).get("__path__") or vars(top).get("__file__")))

    return list(filter(is_installed, modules_of(value)))


def statement_at(path: str, line: int) -> str:
    """A call may go on over several lines, and before Python 3.8 the traceback names its last."""
    import linecache

    text = linecache.getline(path, line)
    for offset in range(1, LONGEST_STATEMENT):
        balance = text.count("(") - text.count(")")
        if balance > 0:
            text += linecache.getline(path, line + offset)
        elif balance < 0:
            text = linecache.getline(path, line - offset) + text
    return text


def objects_in(statement: str, names: "dict[str, object]") -> "list[tuple[object, str]]":
    """Each with the attribute that is asked of it. No property or __getattr__ is run."""
    import inspect
    import re

    found = []
    for dotted in re.findall(r"(?<![\w.'\"])[A-Za-z_][\w.]*", statement):
        first, *attributes = dotted.split(".")
        value = names.get(first)
        for attribute in [*attributes, ""]:
            if value is not None:
                found.append((value, attribute))
                value = inspect.getattr_static(value, attribute, None)
    return found


def describe_missing_name(error: BaseException, objects: "list[tuple[object, str]]") -> None:
    import difflib
    import re

    asked = re.search(r"(?:has no attribute|cannot import name) '(\w+)'", str(error))
    if not asked:
        return
    holders = [value for value, attribute in objects if attribute == asked.group(1)]
    if isinstance(error, ImportError):
        holders = [sys.modules.get(error.name or "")]
    elif getattr(error, "obj", None) is not None:
        holders = [error.obj]  # type: ignore[attr-defined]
    for holder in holders[:1]:
        for module in installed_modules_of(holder):
            note("lacks-name", module)
        for similar in difflib.get_close_matches(asked.group(1), dir(holder), 1):
            note("similar", asked.group(1), similar)


def is_from_the_network(error: OSError) -> bool:
    tops = {module.partition(".")[0] for module in modules_of(error)}
    return isinstance(error, (ConnectionError, TimeoutError)) or bool(tops & {"requests", "socket", "ssl", "urllib"})


def describe_failure() -> None:
    error, entry = getattr(sys, "last_value", None), getattr(sys, "last_traceback", None)
    if error is None:
        return
    causes = [cause for cause in (error, error.__cause__, error.__context__) if isinstance(cause, OSError)]
    if causes:
        note("os-error")
    if any(map(is_from_the_network, causes)):
        note("network-error")
    while entry and entry.tb_next:
        entry = entry.tb_next
    objects = []
    if entry:
        statement = statement_at(entry.tb_frame.f_code.co_filename, entry.tb_lineno)
        objects = objects_in(statement, {**entry.tb_frame.f_globals, **entry.tb_frame.f_locals})
    for value, _ in objects:
        for module in installed_modules_of(value):
            note("on-line", module)
    describe_missing_name(error, objects)


IS_FIRST = os.environ.setdefault("NVPE_RUN_FIRST", str(os.getpid())) == str(os.getpid())
note("python", sys.prefix)
atexit.register(wait_to_be_ended)
atexit.register(describe_failure)
_thread.start_new_thread(stop_at_the_limit, (_thread.get_ident(),))
