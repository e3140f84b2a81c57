"""`cflda label` with its learner, through the API."""

import signal
import socket
import sqlite3
from contextlib import closing
from pathlib import Path

import psutil
from support.command import cflda, read_sample, write_jsonl
from support.labelling import TRUTH, labelling
from support.service import wait_until

from cflda import Tagger

TEXTS, LABELS = read_sample()
WRONG = "The courier lost my parcel, and the tracking of the delivery has stopped."


def test_from_no_labels_at_all_to_a_model():
    with labelling("--many-labels") as page:
        assert "no label yet" in page.post("/api/save", json={}).json()["error"]
        text, known = page.api("text")["text"], set()
        for _ in range(60):
            for name in set(TRUTH[text["text"]]) - known:
                known.add(page.api("name", {"name": name})["labels"][-1]["name"])
            text = page.answer(text, TRUTH[text["text"]])
        progress = page.settle()
        assert (progress["measure"], progress["random"], progress["problem"]) == ("Micro-F1", 7, "")
        assert progress["curve"][-1]["texts"] == 7
        [hit] = page.api("search", {"query": "DRAINS battery"})["texts"]
        assert (
            "app" in dict(page.api(f"text?key={hit['key']}")["text"]["likeliest"]) or hit["labels"]
        )
        saved = page.api("save", {})
        assert saved == {"path": "answers.cflda", "documents": 60, "withheld_labels": []}

        # The learner may die, and the program may be told to end. Neither leaves a process.
        for child in psutil.Process(page.process.pid).children():
            child.kill() if "spawn_main" in " ".join(child.cmdline()) else None
        wait_until(lambda: page.post("/api/save", json={}).ok)
        children = psutil.Process(page.process.pid).children()
        page.process.send_signal(signal.SIGTERM)
        assert page.process.wait() == 0
        wait_until(lambda: not any(map(is_alive, children)))
    assert "delivery" in Tagger.load("answers.cflda").tag(["My parcel never arrived"])[0]


def test_a_second_ctrl_c_ends_it_without_a_traceback():
    def has_stopped_listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", page.port)) != 0

    head = "POST /api/save HTTP/1.1\r\nHost: localhost\r\nContent-Length: 2\r\n\r\n"
    with labelling() as page, socket.create_connection(("127.0.0.1", page.port)) as unfinished:
        unfinished.sendall(head.encode())
        page.api("text")
        page.process.send_signal(signal.SIGINT)
        wait_until(has_stopped_listening)
        page.process.send_signal(signal.SIGINT)
        assert page.process.stderr.read() == "Interrupted.\n"


def test_a_file_that_is_damaged_meanwhile_is_named():
    with labelling() as page:
        with closing(sqlite3.connect("answers.db", isolation_level=None)) as database:
            database.execute("DROP TABLE answers")
        assert page.get("/api/text").json()["error"].startswith("answers.db: the file is damaged")


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_suspect_comes_up_until_it_is_confirmed_and_the_guards_hold():
    rows = [{"text": text, "labels": own} for text, own in zip(TEXTS, LABELS, strict=True)]
    data = write_jsonl(Path("d.jsonl"), [*rows, {"text": WRONG, "labels": ["app"]}])
    with labelling("--labelled", data) as page:
        wait_until(lambda: page.api("text")["text"])
        text = page.api("text")["text"]
        while text["text"] != WRONG:  # The sample has a doubtful label or two of its own.
            text = page.answer(text, text["labels"])
        assert (text["text"], text["reason"], text["labels"]) == (WRONG, "suspect", ["app"])
        assert text["suggested"][0] == "delivery"
        page.answer(text, ["app"])

        assert page.get("/api/text", headers={"Host": "other.example"}).status_code == 403
        foreign = {"Origin": "http://other.example"}
        assert page.post("/api/undo", json={"answer": 1}, headers=foreign).status_code == 403
        assert page.post("/api/answer", json={"key": text["key"]}).status_code == 422
        assert "frame-ancestors" in page.get("/").headers["Content-Security-Policy"]
        page.api("save", {})
        children = psutil.Process(page.process.pid).children()
    wait_until(lambda: not any(map(is_alive, children)))

    def suspects(*files):
        [review] = cflda("review", "answers.cflda", *files, "--json").records
        return [suspect["text"] for suspect in review["suspects"]]

    assert WRONG in suspects(data)
    assert WRONG not in suspects(data, "answers.db")
    with labelling("--labelled", data, CFLDA_TOKEN="secret") as page:
        assert page.get("/api/text").status_code == page.get("/").status_code == 401
        token = {"headers": {"Authorization": "Bearer secret"}}
        page.get("/api/progress", **token)
        wait_until(lambda: not page.get("/api/progress", **token).json()["is_training"])
        assert (page.get("/api/text", **token).json()["text"] or {}).get("text") != WRONG
