"""`cflda label` as a program on loopback, and a user of its API."""

import os
import re
import subprocess
from contextlib import contextmanager

from support.command import PROGRAM, TICKETS, read_sample
from support.service import Service, wait_until

TRUTH = dict(zip(*read_sample(), strict=True))


class Page(Service):
    @property
    def address(self):
        return f"http://127.0.0.1:{self.port}/"

    def api(self, route, body=None):
        route = f"/api/{route}"
        reply = self.get(route) if body is None else self.post(route, json=body)
        assert reply.status_code == 200, reply.text
        return reply.json()

    def answer(self, text, labels):
        """Returns the next text."""
        body = {"key": text["key"], "labels": labels, "replaces": text["answer"]}
        return self.api("answer", body)["text"]

    def settle(self):
        """Wait until the model has learned what there is, and return the progress."""
        self.api("progress")
        wait_until(lambda: not self.api("progress")["is_training"])
        return self.api("progress")


@contextmanager
def labelling(*options, pool=TICKETS, work="answers.db", port=0, **variables):
    command = [*PROGRAM, "label", pool, "--work", work, "--port", str(port), *options]
    how = {"stderr": subprocess.PIPE, "text": True, "env": os.environ | variables}
    with subprocess.Popen(command, **how) as process:
        try:
            said = ""
            while not (found := re.search(r"http://127\.0\.0\.1:(\d+)", said)):
                said += (line := process.stderr.readline())
                assert line, said
            yield Page(int(found[1]), process)
        finally:
            process.kill()
