"""Fixtures for the tests that set sensemill beside other software. They run the binary that $SENSEMILL names."""

import functools
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def need(present, what):
    """Skips with the reason, except in CI, where nothing may be missing."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


class Program:
    def __init__(self, path):
        need(path.exists(), f"{path}: run `cargo build --workspace`, or set SENSEMILL")
        self.path = path

    def run(self, *arguments, prefix=(), **options):
        command = [str(word) for word in (*prefix, self.path, *arguments)]
        return subprocess.run(command, capture_output=True, text=True, check=False, **options)

    def __call__(self, *arguments, **options):
        """The standard output of a command that must succeed."""
        done = self.run(*arguments, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def fails(self, *arguments, **options):
        """The standard error of a command that must exit with status 1."""
        done = self.run(*arguments, **options)
        assert done.returncode == 1, done.stderr
        return done.stderr

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options))

    def json_lines(self, *arguments, **options):
        return [json.loads(line) for line in self(*arguments, **options).splitlines()]


@pytest.fixture(scope="session")
def sensemill():
    return Program(Path(os.environ.get("SENSEMILL", ROOT / "target/debug/sensemill")).resolve())


@pytest.fixture(scope="session")
def bench_tool(sensemill):
    return Program(sensemill.path.with_name("sensemill-bench"))


@pytest.fixture(scope="session")
def repository():
    return ROOT


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("SENSEMILL_DATA", ROOT.parent / "shared/data")).resolve()
    need(folder.exists(), f"{folder}: set SENSEMILL_DATA")
    return folder


@pytest.fixture(scope="session")
def installed():
    """Finds a program on PATH."""

    def find(name):
        need(shutil.which(name), f"{name} on PATH")
        return shutil.which(name)

    return find


@pytest.fixture(scope="session")
def abstracts_model(sensemill, data, tmp_path_factory):
    """A model of all the shared abstracts, with default settings."""
    model = tmp_path_factory.mktemp("abstracts") / "model.smm"
    sensemill("build", data / "abstracts", "--vocabulary", data / "vocabulary", "--out", model)
    return model


@pytest.fixture(scope="session")
def stand_in_mmo(data, tmp_path_factory):
    """Gives a folder with three shards of stand-in MMO of an era, and their true totals."""

    @functools.cache
    def make(era):
        folder, text = tmp_path_factory.mktemp(f"mmo{era}"), min((data / "abstracts").iterdir())
        need((data.parent / "tools/make_mmo.py").exists(), "tools/make_mmo.py beside the data folder")
        tool = [sys.executable, data.parent / "tools/make_mmo.py", "--vocabulary", data / "vocabulary"]
        options = ["--era", str(era), "--out", folder, "--per-file", "100", "--limit", "300", "--jobs", "1"]
        subprocess.run([*tool, *options, text], check=True, capture_output=True)
        return folder

    return make


@pytest.fixture(scope="session")
def example(sensemill):
    """One of the crates' example programs, which `cargo test --workspace` builds."""
    return lambda name: Program(sensemill.path.parent / "examples" / name)


@pytest.fixture(scope="session")
def wordnet(data, tmp_path_factory):
    """WordNet 3.0 with wordnet_ic beside it, laid out as NLTK's data is."""
    corpora = tmp_path_factory.mktemp("nltk") / "corpora"
    corpora.mkdir()
    subprocess.run(["tar", "-xf", data / "wordnet/wordnet-3.0.tar.zst", "-C", corpora], check=True)
    return (corpora / "wordnet-3.0").rename(corpora / "wordnet")
