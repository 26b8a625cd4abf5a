"""A package index on loopback, with upload times. It counts the downloads."""

import collections
import io
import json
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tools import dlls

# A build backend that needs nothing, and notes each time that it runs.
BACKEND = """
import shutil
def build_wheel(wheel_directory, config_settings=None, metadata_directory=None):
    open({log!r}, "a").write("built ")
    assert {builds}, "Microsoft Visual C++ 14.0 or greater is required"
    shutil.copy({wheel!r}, wheel_directory)
    return {wheel!r}
"""
PYPROJECT = b"[build-system]\nrequires = []\nbuild-backend = 'backend'\nbackend-path = ['.']\n"


class Index(ThreadingHTTPServer):
    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder, self.releases, self.downloads = folder, collections.defaultdict(list), collections.Counter()
        self.url = f"http://127.0.0.1:{self.server_port}/simple"
        self.before_download = lambda name: None
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def handle_error(self, request, client_address):
        pass  # a client that was killed

    def add(self, name, path, day, metadata=None):
        if metadata:
            path.with_name(path.name + ".metadata").write_bytes(metadata)
        entry = {"filename": path.name, "url": f"/files/{path.name}", "hashes": {}, "core-metadata": bool(metadata)}
        self.releases[name].append(entry | {"upload-time": f"{day}T00:00:00Z"})

    def offer(self, name, version, code="", day="2019-01-01", requires=(), python="", files=None):
        """With `python`, such as "cp39", the wheel is for that Python alone."""
        path = dlls.write_wheel(self.folder, name, version, files or {f"{name}/__init__.py": code.encode()}, requires)
        if python:
            path = path.rename(path.with_name(path.name.replace("py3-none", f"{python}-none")))
        with zipfile.ZipFile(path) as wheel:
            self.add(name, path, day, wheel.read(f"{name}-{version}.dist-info/METADATA"))

    def offer_source(self, name, version, log, requires=(), builds=True):
        wheel = dlls.write_wheel(self.folder, name, version, {f"{name}/__init__.py": b""}, requires)
        backend = BACKEND.format(log=log, builds=builds, wheel=wheel.name).encode()
        path = self.folder / f"{name}-{version}.tar.gz"
        with tarfile.open(path, "w:gz") as source:
            for member, data in {
                "pyproject.toml": PYPROJECT,
                "backend.py": backend,
                wheel.name: wheel.read_bytes(),
            }.items():
                entry = tarfile.TarInfo(f"{name}-{version}/{member}")
                entry.size = len(data)
                source.addfile(entry, io.BytesIO(data))
        self.add(name, path, "2019-01-01")


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        kind, name = self.path.strip("/").split("/")
        if kind == "files":
            if self.command == "GET" and not name.endswith(".metadata"):
                self.server.downloads[name] += 1
                self.server.before_download(name)
            self.answer((self.server.folder / name.replace("%2B", "+")).read_bytes(), "application/octet-stream")
        elif name in self.server.releases:
            page = {"meta": {"api-version": "1.1"}, "name": name, "files": self.server.releases[name]}
            self.answer(json.dumps(page).encode(), "application/vnd.pypi.simple.v1+json")
        else:
            self.send_error(404)

    do_HEAD = do_GET

    def answer(self, body, kind):
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "max-age=3600")
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *arguments):
        pass
