"""`serve --http` against the command, and its page in Chromium."""

import hashlib
import json
import re
import socket
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from conftest import ROOT

sys.path.insert(0, str(ROOT / "scripts/bench"))
from http_client import HttpClient
from wsd_client import serving

FLUID, RELEASE = "C0012621", "C0030685"
VOCABULARY = ["--vocabulary", ROOT / "examples/concepts.csv"]
WOUND = json.dumps({"text": "Purulent discharge drained from the wound."}).encode()


@pytest.fixture(scope="module")
def model(sensemill, tmp_path_factory):
    model = tmp_path_factory.mktemp("http") / "model.smm"
    sensemill("build", ROOT / "examples/abstracts.jsonl", *VOCABULARY, "--out", model)
    return model


@pytest.fixture(scope="module")
def port(sensemill, model):
    with serving(sensemill.path, "--http", "--model", model, *VOCABULARY, "--max-request", "2MiB") as (
        port,
        _,
    ):
        yield port


@pytest.mark.parametrize(
    ("query", "flags"),
    [
        ("", ""),
        ("all&explain=true&min_confidence=0.7", "--all --explain --min-confidence 0.7"),
        ("method=types&show-features=1", "--method types --show-features"),
    ],
)
def test_it_answers_as_the_command_does(sensemill, model, port, query, flags):
    records = [json.loads(line) for line in (ROOT / "examples/abstracts.jsonl").read_text().splitlines()]
    records += [
        {"title": "A β discharge", "abstract": "Nurses planned a discharge."},
        {"text": "Yellow discharge.", "mentions": [{"start": 7, "end": 16, "candidates": [RELEASE, FLUID]}]},
        {"text": "Yellow discharge.", "mentions": []},
    ]
    records *= 50
    lines = "\n".join(map(json.dumps, records))
    printed = sensemill.json_lines(
        "disambiguate", "-", "--model", model, *VOCABULARY, *flags.split(), input=lines
    )
    client = HttpClient(port)
    assert len(printed) >= 150
    assert client.answers(lines.encode(), query) == printed
    assert client.answers(json.dumps(records, indent=1).encode(), query) == printed
    assert client.answers(b'{"text": ""}', query) == []


@pytest.mark.parametrize("name", ["jsonl", "csv", "pubtator", "bioc", "bioc-json"])
def test_it_writes_the_commands_formats(sensemill, model, port, name):
    printed = sensemill(
        "disambiguate", "-", "--model", model, *VOCABULARY, "--format", name, input=WOUND.decode()
    )
    assert HttpClient(port).send(f"/v1/disambiguate?format={name}", WOUND) == (200, printed.encode())


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("/v1/disambiguate", b"", 400, "empty"),
        ("/v1/disambiguate", b"A cold.", 400, "record 1: it is not JSON"),
        ("/v1/disambiguate", WOUND + b'\n{"note": "x"}', 400, "record 2:"),
        ("/v1/disambiguate", b'{"text": "\xe9"}', 400, "not UTF-8"),
        (
            "/v1/disambiguate",
            b'{"text": "a", "mentions": [{"start": 0, "end": 9}]}',
            400,
            "not within the text",
        ),
        pytest.param("/v1/disambiguate", b'{"text": "a", "x":' + b"[" * 100_000, 400, "not JSON", id="deep"),
        pytest.param("/v1/disambiguate", b" " * (5 << 20), 413, "--max-request", id="long"),
        ("/v1/disambiguate?min_confidence=2", WOUND, 400, "from 0 to 1"),
        ("/v1/disambiguate?al", WOUND, 400, "no parameter al"),
        ("/v1/disambiguate?method=coverage", WOUND, 400, "--vectors"),
        ("/v1/disambiguate", None, 405, "POST"),
        ("/v1/concept?id=C404", None, 404, "no such concept"),
        ("/v2", None, 404, "no such path"),
    ],
)
def test_an_error_is_json_with_its_cause_and_the_connection_goes_on(port, path, body, status, cause):
    client = HttpClient(port)
    found, reply = client.send(path, body)
    assert found == status
    assert cause in json.loads(reply)["error"]
    assert client.answers(WOUND, "method=types")[0]["choice"] == FLUID


def test_it_refuses_foreign_hosts_and_clients_too_many_and_logs_no_text(sensemill, model):
    flags = ["--http", "--model", model, *VOCABULARY, "--allow-host", "proxy.example", "--max-connections", 1]
    with serving(sensemill.path, *flags) as (port, log):
        client = HttpClient(port)
        hosts = [
            "localhost:1",
            "[::1]",
            "Proxy.example",
            "other.example",
            "localhost.example",
            "127.0.0.1.example",
        ]
        assert [client.send("/health", Host=host)[0] for host in hosts] == [200] * 3 + [403] * 3
        assert client.health()["sha256"] == hashlib.sha256(model.read_bytes()).hexdigest()
        assert client.send("/v1/disambiguate", b'{"text": 1, "id": "Jones"}')[0] == 400
        assert HttpClient(port).send("/health")[0] == 503
        assert next(log).startswith("turned a client away")


def test_sixty_four_clients_get_a_new_version_without_an_error(sensemill, model, tmp_path):
    build = ["build", ROOT / "examples/abstracts.jsonl", *VOCABULARY, "--method", "types"]
    sensemill(*build, "--out", tmp_path / "next.smm")
    sensemill("publish", model, "--public", "--to", tmp_path / "store")
    swapped = threading.Event()

    def keep_asking(client):
        while not swapped.is_set():
            assert client.answers(WOUND, "method=types")[0]["choice"] == FLUID
        return client.health()

    flags = ["--http", "--from", tmp_path / "store", *VOCABULARY, "--poll", "10ms"]
    with serving(sensemill.path, *flags) as (port, log), ThreadPoolExecutor(64) as pool:
        clients = [HttpClient(port) for _ in range(64)]
        assert {client.health()["version"] for client in clients} == {1}
        asking = pool.map(keep_asking, clients)
        try:
            sensemill("publish", tmp_path / "next.smm", "--public", "--to", tmp_path / "store")
            next(line for line in log if "now serving version 2" in line)
        finally:
            swapped.set()
        assert {(health["version"], health["method"]) for health in asking} == {(2, "types")}


def test_clients_that_do_not_read_hold_up_no_other_and_long_answers_keep_their_order(sensemill, model):
    def record(times):
        return json.dumps({"text": "Purulent discharge drained. " * times}).encode()

    flags = ["--http", "--model", model, *VOCABULARY, "--method", "types", "--threads", 2]
    with serving(sensemill.path, *flags) as (port, _):
        idle = [HttpClient(port).connection for _ in range(4)]
        for connection in idle:
            connection.request("POST", "/v1/disambiguate?all&explain&show_features", record(100) * 80)
            connection.sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        sizes = [1, 9000, 2, 9000, 9000, 3]
        client = HttpClient(port)
        client.connection.timeout = 20
        answers = client.answers(b"".join(map(record, sizes)), "explain")
        expected = [
            (str(number), 28 * at + 9) for number, times in enumerate(sizes, 1) for at in range(times)
        ]
        assert [(answer["document"], answer["start"]) for answer in answers] == expected


def test_a_vocabulary_that_the_store_carries_reads_text(sensemill, model, tmp_path):
    sensemill("publish", model, "--public", "--with-vocabulary", *VOCABULARY, "--to", tmp_path / "store")
    sensemill("pull", tmp_path / "store", "--out", tmp_path / "pulled.smm")
    pulled = ["--model", tmp_path / "pulled.smm"]
    printed = sensemill.json_lines("disambiguate", "-", *pulled, input=WOUND.decode())
    assert [answer["text"] for answer in printed] == ["discharge"]
    for flags in (["--from", tmp_path / "store"], pulled):
        with serving(sensemill.path, "--http", *flags) as (port, _):
            assert HttpClient(port).answers(WOUND) == printed


def test_an_idle_server_gives_memory_back(sensemill, model, tmp_path):
    def resident_mib():
        status = Path(f"/proc/{(tmp_path / 'pid').read_text().strip()}/status").read_text()
        return {name: int(size) >> 10 for name, size in re.findall(r"(VmHWM|RssAnon):\s*(\d+)", status)}

    (tmp_path / "run").write_text(f'#!/bin/sh\necho $$ > {tmp_path}/pid\nexec {sensemill.path} "$@"')
    (tmp_path / "run").chmod(0o755)
    with serving(tmp_path / "run", "--http", "--model", model, *VOCABULARY, "--method", "types") as (port, _):
        client = HttpClient(port)
        for times in (150_000, 100_000, 50_000):
            body = json.dumps({"text": "Purulent discharge drained from the wound. " * times}).encode()
            assert client.send("/v1/disambiguate", body)[1].count(b'"choice"') == times
        assert resident_mib()["VmHWM"] > 80
        deadline = time.monotonic() + 30
        while resident_mib()["RssAnon"] > 15:
            assert time.monotonic() < deadline, resident_mib()
            time.sleep(0.2)


def test_the_page_labels_by_keyboard_and_text_stays_text(sensemill, model, port, installed, tmp_path):
    from playwright.sync_api import expect, sync_playwright

    text = "🩹 <img src=x onerror=alert(1)> Purulent discharge.\n</script> A discharge &amp; more."
    with sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=installed("chromium")).new_page()
        faults = []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda request: f"127.0.0.1:{port}/" in request.url or faults.append(request.url))
        page.goto(f"http://127.0.0.1:{port}/")

        def press(*keys):
            for key in keys:
                page.keyboard.press(key)

        expect(page.locator("#text")).to_be_focused()
        page.keyboard.insert_text(text)
        press("Control+Enter")
        mentions = page.locator(".mention")
        expect(mentions).to_have_text(["Purulent", "discharge", "discharge"])
        assert page.locator("#annotated").text_content() == text
        expect(mentions.nth(1)).to_have_attribute("aria-label", re.compile(r"\d\.\d\d Body Fluid Discharge"))

        press("ArrowRight", "Enter")
        expect(page.locator("#senses")).to_contain_text("The release of a patient")
        expect(page.locator("#reasons")).to_contain_text("for Body Fluid Discharge")
        press("ArrowDown", "Escape", "Tab", "Enter", "ArrowDown", "ArrowDown", "Escape")
        expect(mentions.nth(2)).to_have_attribute("aria-label", "discharge: ✓ none of these")
        with page.expect_download() as download:
            press("Shift+Tab", "Shift+Tab", "Shift+Tab", "Enter")
        download.value.save_as(tmp_path / "labels.jsonl")
        assert (faults, page.locator("img").count()) == ([], 0)

    record = json.loads((tmp_path / "labels.jsonl").read_text())
    labels = [(text[one["start"] : one["end"]], one["sense"]) for one in record["mentions"]]
    assert labels == [("discharge", RELEASE), ("discharge", None)]
    result = sensemill.json("evaluate", "--gold", tmp_path / "labels.jsonl", "--model", model, *VOCABULARY)
    assert (result["instances"], result["none"]["instances"]) == (2, 1)
