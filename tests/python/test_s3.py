"""Stores on a real MinIO, which each run starts on loopback with static keys."""

import hashlib
import json
import os
import signal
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
    impatient = minio.env | {"SENSEMILL_AWS_PATIENCE": "1s"}
    with ThreadPoolExecutor() as pool:
        upload = pool.submit(sensemill.fails, "publish", abstracts_model, "--to", store, env=impatient)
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


def test_an_upload_and_a_download_outlast_an_outage_of_30_s(sensemill, minio, abstracts_model, tmp_path):
    out = tmp_path / "pulled.smm"
    sensemill("publish", abstracts_model, "--to", "s3://models/down", env=minio.env)
    parts = minio.folder / "data/.minio.sys/multipart"
    earlier = set(os.listdir(parts))

    def start_until(has_begun, *arguments):
        """Starts a transfer and freezes it once it has begun, so that the outage cannot miss it."""
        process = subprocess.Popen([sensemill.path, *arguments], env=minio.env)
        wait_until(has_begun)
        process.send_signal(signal.SIGSTOP)
        return process

    draft = tmp_path / ".pulled.smm.sensemill-draft"
    transfers = [
        start_until(
            lambda: set(os.listdir(parts)) - earlier, "publish", abstracts_model, "--to", "s3://models/up"
        ),
        start_until(draft.exists, "pull", "s3://models/down", "--out", out),
    ]
    minio.kill()
    for transfer in transfers:
        transfer.send_signal(signal.SIGCONT)
    time.sleep(30)
    still_waiting = [transfer.poll() is None for transfer in transfers]
    minio.start()

    assert [transfer.wait(60) for transfer in transfers] == [0, 0]
    assert still_waiting == [True, True]
    assert sha256(out) == sha256(abstracts_model)
    sensemill("pull", "s3://models/up", "--out", tmp_path / "up.smm", env=minio.env)
    assert sha256(tmp_path / "up.smm") == sha256(abstracts_model)


def test_a_wait_for_the_server_ends_at_a_signal(sensemill, minio):
    with socket.create_server(("127.0.0.1", 0)) as hanging_up:
        env = minio.env | {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{hanging_up.getsockname()[1]}"}
        process = subprocess.Popen(
            [sensemill.path, "versions", "s3://models"], env=env, stderr=subprocess.PIPE
        )
        hanging_up.accept()[0].close()
    process.terminate()
    assert b"interrupted" in process.communicate(timeout=20)[1]
