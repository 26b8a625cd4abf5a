"""A lab machine under Wine: a service in a console, and a Windows process that acts on it."""

import itertools
import json
import resource
import select
import subprocess
from pathlib import Path

from tools.wine import BUILD, PYTHON, TOOLS, wait_until

DATA = Path(__file__).parent.parent / "data"
POLICY = r"Software\Policies\nvpe"
LINUX_CTL = BUILD / "sanitized/nvpectl"
SCAN_SECONDS = 120
WINE_MEMORY = 32 << 20
numbers = itertools.count()


def linux_ctl(*arguments, **options):
    result = subprocess.run([LINUX_CTL, *arguments], capture_output=True, **{"text": True} | options)
    # A sanitizer ends the program with 1, which is also an exit code that tests expect.
    assert "Sanitizer" not in str(result.stderr), result.stderr
    return result


def linux_ask(*arguments, **options):
    return json.loads(linux_ctl(*arguments, "--json", **options).stdout)


def within_caps(megabytes, seconds=20):
    """For a program under Wine, which itself takes some memory. ASan cannot run under such a cap."""

    def set_caps():
        resource.setrlimit(resource.RLIMIT_DATA, (WINE_MEMORY + (megabytes << 20),) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))

    return {"preexec_fn": set_caps}


def put_torch(site, cuda):
    (site / "torch/lib").mkdir(parents=True)
    (site / "torch/version.py").write_text(f"__version__ = '2.1.0'\ncuda = {cuda!r}\n")


def old_records(journal, count):
    """Lines as release 1.0 wrote them, like the journal's first but for files that are gone."""
    record = json.loads(journal.read_text().splitlines()[0])
    record.pop("modified", None)
    volume = record["file"].rsplit("-", 1)[0]
    records = (record | {"file": f"{volume}-{(1 << 48) + index:x}"} for index in range(count))
    return "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in records).encode()


class Agent:
    def __init__(self, wine):
        wine.put(rf"{TOOLS}\agent.py", (Path(__file__).parent / "agent.py").read_bytes())
        self.process = wine.start(PYTHON, "-X", "utf8", rf"{TOOLS}\agent.py")

    def eval(self, expression):
        self.begin(expression)
        return self.answer()

    def begin(self, expression):
        self.process.stdin.write(expression + "\n")
        self.process.stdin.flush()

    def has_answer(self):
        return bool(select.select([self.process.stdout], [], [], 0)[0])

    def answer(self):
        answer = json.loads(self.process.stdout.readline())
        assert "error" not in answer, answer["error"]
        return answer["value"]

    def call(self, function, *arguments):
        return self.eval(f"{function}(*{ascii(arguments)})")


class Lab:
    """Each has a root, settings and a data folder of its own."""

    def __init__(self, wine, agent):
        self.wine, self.agent, self.process = wine, agent, None
        number = next(numbers)
        self.root, self.home = rf"D:\lab{number}", rf"C:\windows\service{number}"
        self.data, self.settings = rf"{self.home}\data", rf"{self.home}\nvpe.toml"
        wine.path(self.root).mkdir()
        wine.put(self.settings, self.settings_text())

    def settings_text(self, lines="", discover=False, unconfined=True, root=None):
        flags = f"discover = {discover}\nallow_unconfined = {unconfined}".lower()
        return f"{flags}\n{lines}\n[[root]]\npath = '{root or self.root}'\n".encode()

    def command(self):
        return rf"{TOOLS}\nvpesvc.exe", "--console", "--config", self.settings, "--data-dir", self.data

    def restore_once(self):
        return self.wine.run(*(word.replace("--console", "--restore") for word in self.command()))

    def launch(self):
        self.process = self.wine.start(*self.command(), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    def start(self, *arguments, scan_seconds=SCAN_SECONDS, **options):
        if arguments or options:
            self.wine.put(self.settings, self.settings_text(*arguments, **options))
        self.launch()
        wait_until(self.is_up)
        self.settle(scan_seconds)
        return self

    def is_up(self):
        assert self.process.poll() is None, "the service has exited"
        try:
            return self.ask("status")
        except AssertionError:
            return False

    def settle(self, seconds=SCAN_SECONDS):
        wait_until(lambda: not self.ask("status")["scanning"], seconds=seconds)

    def kill(self):
        if self.process and self.process.poll() is None:
            self.process.kill()
            self.process.wait()

    def ask(self, command):
        return self.agent.call("ask", command)

    def ctl(self, *arguments):
        return self.wine.ctl(*arguments, "--data-dir", self.data)

    def at(self, name):
        return name if name[1:2] == ":" else rf"{self.root}\{name}"

    def path(self, name):
        return self.wine.path(self.at(name))

    def put(self, name, data):
        return self.wine.put(self.at(name), data)

    def write(self, name, data):
        self.agent.call("write", self.at(name), data)

    def files(self):
        return {file["path"]: file for file in self.ask("list")["files"]}

    def state(self, name):
        return self.files().get(self.at(name), {}).get("state")

    def wait_for(self, name, state, seconds=30):
        try:
            wait_until(lambda: self.state(name) == state, seconds)
        except TimeoutError:
            raise AssertionError(f"{name} is not {state}: {self.files()}\n{self.log()}") from None
        return self.files().get(self.at(name))

    def events(self, number):
        """Since the service last started."""
        events = self.ask("events")["events"]
        start = max((event["number"] for event in events if event["id"] == 100), default=0)
        return [event["message"] for event in events if event["id"] == number and event["number"] >= start]

    def log(self):
        return self.wine.path(rf"{self.data}\logs\nvpe.log").read_text()
