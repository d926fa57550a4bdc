"""Runs the probe program, in a cache folder of the test's own and with only doubles to talk to."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))

from hub_double import HubDouble  # noqa: E402
from openai_double import OpenAIDouble  # noqa: E402

TOOLS = Path(os.environ.get("MODEL_TOOLS", Path(__file__).parents[2] / "build/tests/model"))


def pytest_addoption(parser):
    parser.addoption(
        "--model", default="HuggingFaceTB/SmolLM2-135M-Instruct", help="folder or hub name"
    )
    parser.addoption(
        "--embedder", default="sentence-transformers/all-MiniLM-L6-v2", help="the same"
    )


class Probe:
    def __init__(self, folder):
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("HF_", "OPENAI_", "QUERENT_"))
        }
        self.env = inherited | {"XDG_CACHE_HOME": str(folder / "cache"), "no_proxy": "*"}
        self.models = folder / "cache/querent/models"

    def attempt(self, action, model=None, **request):
        request = {"do": action, "model": model and str(model), "system": "Be brief."} | request
        done = subprocess.run(
            [TOOLS / "probe"],
            input=json.dumps(request),
            env=self.env,
            capture_output=True,
            text=True,
        )
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout)

    def __call__(self, action, model=None, **request):
        report = self.attempt(action, model, **request)
        assert "error" not in report, report["message"]
        return report

    def fails(self, code, action, model=None, **request):
        """The message and the hint, which every failure but a stop has."""
        report = self.attempt(action, model, **request)
        assert report.get("error") == code, report
        assert report["hint"] or code in ("cancelled", "timeout")
        return f"{report['message']} | {report['hint']}"

    def path(self, model):
        return Path(self("fetch", model)["files"][0]["path"])


@pytest.fixture
def probe(tmp_path, hub, openai):
    probe = Probe(tmp_path)
    probe.env |= hub.env | openai.env
    return probe


@pytest.fixture
def hub():
    with HubDouble() as double:
        yield double


@pytest.fixture
def openai():
    with OpenAIDouble() as double:
        yield double


@pytest.fixture
def convert(tmp_path):
    def convert(folder, weights):
        path = tmp_path / f"{Path(folder).name}-{weights}.gguf"
        subprocess.run([TOOLS / "import_model", folder, path, weights], check=True)
        return path

    return convert
