"""Real environments that fail at import. Their packages are cached, so making one only links files."""

import json
import os
import random
import shutil
import subprocess
import sys
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from tests.support.broken import put_conda, put_uv
from tests.support.real_environments import RealEnvironment, Recipe, link_tree
from tools import deps

SEED = 1455
DRAWN = 20
POPULAR = """
aiohttp alembic altair astropy bokeh celery dash dask datasets fastapi flask gensim gradio-client gymnasium h5py httpx
huggingface-hub hydra-core imageio ipython jsonschema matplotlib mlflow-skinny networkx nltk numba numexpr onnx openai
optuna pandas peewee plotly pyarrow pydantic pytest requests rich scikit-image scikit-learn scipy seaborn shapely sphinx
sqlalchemy statsmodels sympy tensorboard tensorboardx tifffile tiktoken transformers typer uvicorn wandb xarray zarr
""".split()
MODULES = {"scikit-image": "skimage", "scikit-learn": "sklearn", "hydra-core": "hydra", "ipython": "IPython"}
MODULES |= {"mlflow-skinny": "mlflow", "tensorboardx": "tensorboardX"}
FOLDER = r"D:\envs\case"


@dataclass(frozen=True)
class Case:
    installed: str
    then: str = ""  # replaces the installed version, with no regard for requirements
    script: str = ""  # by default, it imports the first package
    python: str = "3.12"
    deleted: str = ""
    beside: bool = False  # `then` is another package with the same files
    manager: str = "pip"

    @property
    def code(self):
        name = self.installed.split()[0].split("=")[0]
        return self.script or f"import {MODULES.get(name, name.replace('-', '_'))}"

    def __str__(self):
        return f"{self.manager}: " + ", ".join(part for part in (self.installed, self.then, self.deleted) if part)


WINDOWS = "import cv2; assert 'WIN32UI' in cv2.getBuildInformation()"
CHOSEN = [
    Case("numba==0.60.0", "numpy==2.2.6"),
    Case("jax==0.4.38", "jaxlib==0.4.30"),
    Case("transformers==4.44.2", "tokenizers==0.21.0"),
    Case("torch==2.2.2 numpy<2", deleted="torch/nn"),
    Case("opencv-python==4.10.0.84", "opencv-python-headless==4.10.0.84", WINDOWS, beside=True),
    Case("diffusers==0.27.2"),
    Case("mxnet==1.7.0.post2 --override {numpy}", python="3.9"),
    Case("ctranslate2==4.4.0"),
    Case("onnxruntime==1.17.1 scipy", script="import onnxruntime, scipy.linalg"),
    Case("pandas==2.1.4", "numpy==2.2.6"),
    Case("h5py==3.10.0"),
    Case("jinja2==2.11.3"),
    Case("pydantic==2.13.5", "pydantic-core==2.18.4"),
    Case("matplotlib", deleted="kiwisolver*"),
    Case("pillow", script="import PIL.Image", deleted="PIL/_imaging.*.pyd"),
    Case("tensorboardx==2.5"),
    Case("gensim==4.3.2 numpy<2", python="3.9"),
    Case("requests", deleted="urllib3/util"),
    Case("scikit-learn==1.5.2", "scipy==1.11.4"),
    Case("datasets==2.14.6"),
]
CHOSEN = [replace(case, manager="uv" if number % 2 else "pip") for number, case in enumerate(CHOSEN)]

CONDA = [
    Case("jinja2=3.1.6", "jinja2=2.11.3", python="3.13", manager="conda"),
    Case("flask=3.1.3", "werkzeug=2.0.1", python="3.13", manager="conda"),
    Case("requests", python="3.9", deleted="urllib3/util", manager="conda"),
    Case("pillow", script="import PIL.Image", python="3.11", deleted="PIL/_imaging.*.pyd", manager="conda"),
    Case("pyyaml", script="import _yaml", python="3.13", deleted="../../Library/bin/yaml.dll", manager="conda"),
    Case("rich", script="import rich.syntax", python="3.12", deleted="pygments/lexers", manager="conda"),
]


def records_in(site):
    return dict(path.stem.replace("_", "-").lower().rsplit("-", 1) for path in site.glob("*.dist-info"))


def release_at(package, day):
    """The newest on that day that has a wheel, or nothing."""
    try:
        return records_in(
            deps.windows_packages(f"{package} --no-deps --exclude-newer-package {package}={day}", "3.12")
        )[package]
    except (subprocess.CalledProcessError, KeyError):
        return None


def candidates():
    """By turns, a project's old release with today's requirements, and today's with one requirement downgraded."""
    chance = random.Random(SEED)
    for turn in range(400):
        package, day, pick = (
            chance.choice(POPULAR),
            f"{chance.randint(2021, 2024)}-{chance.randint(1, 12):02}-01",
            chance.random(),
        )
        if turn % 2 == 0 and (version := release_at(package, day)):
            yield Case(f"{package}=={version}")
        elif turn % 2 == 1 and (
            others := sorted(records_in(deps.windows_packages(package, "3.12")).keys() - {package})
        ):
            other = others[int(pick * len(others))]
            if version := release_at(other, day):
                yield Case(package, f"{other}=={version}")


def drawn_cases(wine):
    """The first candidates that fail. Finding them takes about a hundred installs, so the list is cached."""

    def draw(folder):
        broken = []
        for case in candidates():
            try:
                if not BrokenEnvironment(wine, case).works():
                    broken.append(asdict(case) | {"manager": "uv" if len(broken) % 3 else "pip"})
            except subprocess.CalledProcessError:
                continue  # it cannot be installed from wheels today
            if len(broken) == DRAWN:
                break
        (folder / "cases.json").write_text(json.dumps(broken))

    folder = deps.cached("drawn-cases", (SEED, DRAWN, POPULAR), draw)
    return [Case(**fields) for fields in json.loads((folder / "cases.json").read_text())]


def conda_packages(case):
    """A conda environment as an install on Windows would leave it."""
    specs = [f"python={case.python}", *case.installed.split()]

    def install(folder):
        call = f"deps.install_conda('win-64', {specs!r}, pathlib.Path({str(folder)!r}), {case.then!r})"
        script = f"import asyncio, os, pathlib; from tools import deps; asyncio.run({call}); os._exit(0)"
        subprocess.run([sys.executable, "-c", script], cwd=deps.ROOT, check=True)

    return deps.cached("conda-case", (specs, case.then), install)


class BrokenEnvironment:
    """It replaces the previous one, and starts with empty download caches."""

    def __init__(self, wine, case):
        self.wine, self.case, self.top = wine, case, wine.path(FOLDER)
        for folder in (r"D:\envs", r"D:\caches"):
            shutil.rmtree(wine.path(folder), ignore_errors=True)
        self.site = self.top / "Lib/site-packages"
        self.make_conda_environment() if case.manager == "conda" else self.make_venv()
        for path in list(self.site.glob(case.deleted)) if case.deleted else []:
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        certificates = Path(os.environ.get("SSL_CERT_FILE", "/etc/ssl/certs/ca-certificates.crt"))
        wine.put(r"D:\certificates.pem", certificates.read_bytes())
        self.variables |= dict.fromkeys(("PIP_CERT", "SSL_CERT_FILE", "CONDA_SSL_VERIFY"), r"D:\certificates.pem")
        self.variables |= {name: rf"D:\caches\{name}" for name in ("PIP_CACHE_DIR", "UV_CACHE_DIR", "CONDA_PKGS_DIRS")}
        self.variables |= {"UV_PYTHON_DOWNLOADS": "never", "HF_HUB_OFFLINE": "1"}
        self.variables |= {name: value for name, value in os.environ.items() if name.endswith(("_INDEX_URL", "_PROXY"))}

    def make_venv(self):
        case = self.case
        overrides = deps.CACHE / "numpy-1.26.txt"
        overrides.write_text("numpy==1.26.4")
        real = RealEnvironment(self.wine, Recipe("case", case.installed.format(numpy=overrides), python=case.python))
        self.python, self.variables = rf"{FOLDER}\Scripts\python.exe", real.variables
        if case.then:
            name = case.then.split("==")[0].replace("-", "_")
            other = deps.windows_packages(f"{case.then} --no-deps", case.python)
            for record in self.site.glob("*.dist-info"):
                if record.stem.lower().rsplit("-", 1)[0] == name:
                    for line in (record / "RECORD").read_text().splitlines():
                        (self.site / line.split(",")[0]).unlink(missing_ok=True)
                    shutil.rmtree(record)
            for path in (path for path in other.rglob("*") if path.is_file()):
                (self.site / path.relative_to(other)).unlink(missing_ok=True)
            link_tree(other, self.site)
        if case.manager == "uv":
            self.variables["WINEPATH"] = put_uv(self.wine)
            with (self.top / "pyvenv.cfg").open("a") as settings:
                settings.write("uv = 0.13\n")

    def make_conda_environment(self):
        self.top.parent.mkdir()
        # conda appends to conda-meta\history, which must not reach the cache through a link.
        subprocess.run(["cp", "-a", conda_packages(self.case), self.top], check=True)
        (self.top / "conda-meta/history").touch()
        # tools.deps deletes this file for Wine's sake, which must not count as a second fault.
        record = next(self.top.glob("conda-meta/python-3*.json"))
        fields = json.loads(record.read_text())
        record.write_text(json.dumps(fields | {"files": [name for name in fields["files"] if "_wmi." not in name]}))
        self.python, self.variables = rf"{FOLDER}\python.exe", put_conda(self.wine)
        self.variables["WINEPATH"] = rf"{FOLDER};{FOLDER}\Library\bin;" + self.variables["WINEPATH"]
        self.variables |= {"CONDA_CHANNELS": "conda-forge", "CONDA_PREFIX": FOLDER}

    def works(self):
        result = self.wine.run(self.python, "-c", self.case.code, variables=self.variables)
        self.wine.put(r"D:\error.log", result.stderr.encode())
        return result.returncode == 0
