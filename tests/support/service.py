"""The real server on loopback, and a client of it."""

import socket
import subprocess
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass, field

import requests
import uvicorn
from support.command import PROGRAM

PATIENCE = 120  # seconds, with room to compile


@dataclass
class Service:
    port: int
    process: subprocess.Popen | None = None
    log: list[str] = field(default_factory=list)

    def ask(self, method, route, **how):
        with requests.Session() as session:
            session.trust_env = False  # no proxy
            address = f"http://127.0.0.1:{self.port}{route}"
            return session.request(method, address, timeout=PATIENCE, **how)

    def get(self, route, **how):
        return self.ask("GET", route, **how)

    def post(self, route, **how):
        return self.ask("POST", route, **how)

    def results(self, route, **fields):
        answer = self.post(route, json=fields)
        assert answer.status_code == 200, answer.text
        return answer.json()["results"]

    def metric(self, series):
        lines = [line.rpartition(" ") for line in self.get("/metrics").text.splitlines()]
        return sum(float(value) for name, _, value in lines if name == series)

    def begin(self, size, route="/tag"):
        """A connection on which the route is waiting for a body of this size."""
        connection = socket.create_connection(("127.0.0.1", self.port), PATIENCE)
        head = f"POST {route} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {size}\r\n"
        connection.sendall(f"{head}Expect: 100-continue\r\n\r\n".encode())
        assert b" 100 " in connection.recv(1000)
        return connection


@contextmanager
def in_a_thread(app):
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False, ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        service = Service(listener.getsockname()[1])
        (thread := threading.Thread(target=server.run, args=[[listener]], daemon=True)).start()
        try:
            yield service
        finally:
            server.should_exit = True
            thread.join(PATIENCE)


@contextmanager
def as_a_command(model, *options):
    command = [*PROGRAM, "serve", model, "--port", "0", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        service = Service(0, process)
        (reader := threading.Thread(target=service.log.extend, args=[process.stderr])).start()
        try:
            wait_until(lambda: service.log)
            assert service.log[0].startswith(f"Serving {model} at http://127.0.0.1:")
            service.port = int(service.log[0].rpartition(":")[2])
            yield service
        finally:
            process.kill()
            reader.join()


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
