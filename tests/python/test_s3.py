"""Stores on a real MinIO, which each run starts on loopback with static keys."""

import hashlib
import json
import os
import socket
import subprocess
import sys
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import ROOT

sys.path.insert(0, str(ROOT / "scripts/bench"))
from wsd_client import serving

KEY, SECRET = "testkey", "testsecret123"


def wait_until(is_so, seconds=60):
    deadline = time.monotonic() + seconds
    while not is_so():
        assert time.monotonic() < deadline
        time.sleep(0.002)


class Minio:
    def __init__(self, program, folder):
        self.program, self.folder = program, folder
        (folder / "data/models").mkdir(parents=True)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.address = f"127.0.0.1:{free.getsockname()[1]}"
        # Nothing is inherited, so no proxy, role or other keys can come into it.
        self.env = {
            "AWS_ACCESS_KEY_ID": KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET,
            "AWS_ENDPOINT_URL": f"http://{self.address}",
        }
        self.start()

    def start(self):
        off = dict.fromkeys(["MINIO_UPDATE", "MINIO_BROWSER", "MINIO_CALLHOME_ENABLE"], "off")
        env = {
            "MINIO_ROOT_USER": KEY,
            "MINIO_ROOT_PASSWORD": SECRET,
            "HOME": self.folder,
            "PATH": os.environ["PATH"],
            **off,
        }
        self.process = subprocess.Popen(
            [self.program, "server", "--quiet", "--address", self.address, self.folder / "data"], env=env
        )
        wait_until(self.is_ready)

    def is_ready(self):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            return direct.open(f"http://{self.address}/minio/health/cluster", timeout=5).status == 200
        except OSError:
            return False

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stored(self, prefix):
        """The names of a store's objects, each of which MinIO keeps as a folder."""
        return sorted(path.parent.name for path in (self.folder / "data/models" / prefix).rglob("xl.meta"))


@pytest.fixture(scope="module")
def minio(installed, tmp_path_factory):
    server = Minio(installed("minio"), tmp_path_factory.mktemp("minio"))
    yield server
    server.kill()


@pytest.fixture(scope="module")
def models(sensemill, repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    for window in range(1, 7):
        sensemill(
            "build", repository / "examples/shards", "--window", window, "--out", folder / f"{window}.smm"
        )
    return sorted(folder.glob("*.smm"))


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def test_publish_list_roll_back_prune_and_pull(sensemill, minio, models, tmp_path):
    store, out = "s3://models/life cycle/", tmp_path / "pulled.smm"

    def run(*arguments):
        return sensemill.json(*arguments, env=minio.env)

    assert [run("publish", model, "--to", store, "--keep", 3)["removed"] for model in models[:4]] == [
        [],
        [],
        [],
        [1],
    ]
    before = run("versions", store)
    assert not run("publish", models[3], "--to", store)["changed"]
    assert run("versions", store) == before
    assert run("rollback", store)["version"] == 3
    assert run("prune", store, "--keep", 1) == {"removed": [2]}
    assert run("pull", store, "--out", out)["sha256"] == sha256(out) == sha256(models[2])
    assert minio.stored("life cycle") == sorted(
        ["latest.json", *2 * ["SHA256SUMS", "model.smm", "model.smm.card.json"]]
    )
    card = (tmp_path / "pulled.smm.card.json").read_text()
    assert json.loads(card)["sha256"] == sha256(out)
    assert not any(secret in card for secret in minio.env.values())


def test_racing_publishers_lose_nothing(sensemill, minio, models):
    for store in ("race1", "race2"):
        with ThreadPoolExecutor(12) as pool:
            flags = ("--to", f"s3://models/{store}")
            racers = [
                pool.submit(sensemill.json, "publish", model, *flags, env=minio.env) for model in 2 * models
            ]
        index = sensemill.json("versions", f"s3://models/{store}", env=minio.env)
        assert sum(racer.result()["changed"] for racer in racers) == index["latest"] == 6
        assert sorted(version["sha256"] for version in index["versions"]) == sorted(map(sha256, models))
        assert len(minio.stored(store)) == 1 + 3 * 6


def test_a_refusal_names_its_cause_and_no_key(sensemill, minio, models):
    wrong = minio.env | {"AWS_SECRET_ACCESS_KEY": "anothersecret"}
    refusal = sensemill.fails("publish", models[0], "--to", "s3://models/keys", env=wrong)
    assert "SignatureDoesNotMatch" in refusal
    assert "anothersecret" not in refusal
    assert "NoSuchBucket" in sensemill.fails("versions", "s3://absent/medline", env=minio.env)
    assert "no model has been published" in sensemill.fails("versions", "s3://models/absent", env=minio.env)


def test_a_server_follows_the_store(sensemill, minio, models):
    sensemill("publish", models[0], "--to", "s3://models/served", env=minio.env)
    with serving(sensemill.path, "--from", "s3://models/served", "--poll", "20ms", env=minio.env) as (_, log):
        sensemill("publish", models[1], "--to", "s3://models/served", env=minio.env)
        assert next(log) == "now serving version 2\n"


def test_a_server_killed_during_an_upload_leaves_the_last_version(
    sensemill, minio, models, abstracts_model, tmp_path
):
    store, out = "s3://models/killed", tmp_path / "pulled.smm"
    assert abstracts_model.stat().st_size > 16 << 20, "it must go up in several parts"
    sensemill("publish", models[0], "--to", store, env=minio.env)
    with ThreadPoolExecutor() as pool:
        upload = pool.submit(sensemill.fails, "publish", abstracts_model, "--to", store, env=minio.env)
        parts = minio.folder / "data/.minio.sys/multipart"
        wait_until(lambda: parts.exists() and os.listdir(parts))
        minio.kill()
        assert "cannot write s3://models/killed/versions/" in upload.result()

    minio.start()
    assert len(sensemill.json("versions", store, env=minio.env)["versions"]) == 1
    sensemill("pull", store, "--out", out, env=minio.env)
    assert sha256(out) == sha256(models[0])
    assert sensemill.json("publish", abstracts_model, "--to", store, env=minio.env)["version"] == 2
    sensemill("pull", store, "--out", out, env=minio.env)
    assert sha256(out) == sha256(abstracts_model)
