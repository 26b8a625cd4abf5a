"""`repair -- COMMAND` on scripts like those of five old research projects, with real wheels and Windows Python."""

import json
import os
import subprocess
import time
from dataclasses import dataclass
from datetime import datetime

import pytest

from tests.judge.broken_environments import FOLDER, BrokenEnvironment, Case
from tools.wine import BUILD, PROBE, TOOLS, Prefix


@dataclass(frozen=True)
class OldProject:
    date: str
    requirements: str
    script: str
    python: str = "3.10"
    source_only: str = ""
    leaves_pin: bool = False


PROJECTS = {
    "saves a whole model": OldProject(
        "2023-11-03",
        "torch torchvision numpy<1.24",
        "import io, torch, torchvision\nsaved = io.BytesIO()\ntorch.save(torch.nn.Linear(2, 2), saved)\n"
        "saved.seek(0)\ntorch.load(saved)\n",
    ),
    "seeds a gym": OldProject(
        "2022-05-04",
        "gym numpy",
        "import gym\nenv = gym.make('CartPole-v1')\nenv.seed(0)\nenv.reset()\n"
        "observation, reward, done, info = env.step(0)\n",
        source_only="gym",
    ),
    "imports a removed submodule": OldProject(
        "2024-04-02",
        "torch torchvision numpy",
        "from torchvision.transforms.functional_tensor import rgb_to_grayscale\n",
    ),
    "pins torch 2.4.0": OldProject(
        "2024-09-10",
        "torch==2.4.0 diffusers transformers",
        "from diffusers import AutoencoderKL, DDIMScheduler, DiffusionPipeline, UNet2DConditionModel\n",
        leaves_pin=True,
    ),
    "pins TensorFlow 2.8": OldProject(
        "2022-04-20",
        "tensorflow==2.8.0 numpy==1.21.5 librosa==0.9.1",
        "import tensorflow\nimport librosa\n",
        python="3.9",
    ),
}


@pytest.fixture(scope="module")
def wine():
    with Prefix() as prefix:
        prefix.put(r"C:\windows\system32\bcryptprimitives.dll", (BUILD / "windows/bcryptprimitives.dll").read_bytes())
        yield prefix


@pytest.mark.parametrize("name", PROJECTS)
def test_the_script_works_after_the_repair(wine, name):
    project = PROJECTS[name]
    installed = project.requirements + (f" --no-binary {project.source_only}" if project.source_only else "")
    environment = BrokenEnvironment(wine, Case(installed, script=project.script, python=project.python, manager="uv"))
    files = {"train.py": project.script, "requirements.txt": project.requirements.replace(" ", "\n"), "README.md": ""}
    # A downloaded zip gives every file the time of the last commit.
    for file, text in files.items():
        seconds = datetime.fromisoformat(project.date).timestamp() + 43200
        os.utime(wine.put(rf"D:\project\{file}", text.encode()), (seconds, seconds))
    assert not environment.works()

    command = [rf"{TOOLS}\nvpectl.exe", "repair", FOLDER, "--yes", "--json", "--", "python", r"D:\project\train.py"]
    start = time.monotonic()
    result = wine.run(PROBE, "non-admin", subprocess.list2cmdline(command), variables=environment.variables)
    reply = json.loads(result.stdout)
    print(f"\n{name}: {time.monotonic() - start:.0f} s, {reply.get('attempts')} attempts\n{result.stderr}")
    assert (result.returncode, environment.works()) == (0, True), reply
    assert any("overrides_pin" in step for step in reply["plan"]) == project.leaves_pin
