"""The guards and limits behind the real HTTP parser, over a socket."""

import socket
import sys
import threading
from contextlib import suppress

import pytest
import uvicorn
from serving import eventually

import graphrec
from graphrec.http.app import make_app
from graphrec.http.service import configuration, listen

HOST = b"Host: localhost\r\n"
POST = b"POST /feedback HTTP/1.1\r\n" + HOST + b"Content-Type: application/json\r\n"
IN_CHUNKS = POST + b"Transfer-Encoding: chunked\r\n\r\n"


def get(path=b"/openapi.json", headers=HOST):
    return b"GET %s HTTP/1.1\r\n%s\r\n" % (path, headers)


@pytest.fixture(scope="module")
def address():
    server = uvicorn.Server(configuration(make_app(graphrec.connect())))
    with listen("127.0.0.1", 0, None) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            eventually(lambda: server.started)
            assert sys.platform == "win32" or "uvloop" in repr(server.servers[0].get_loop())
            yield listener.getsockname()
        finally:
            server.should_exit = True
            thread.join()


CASES = {
    "a plain request": (get(), 200),
    "another origin": (get(headers=HOST + b"ORIGIN: https://other.example\r\n"), 403),
    "another host": (get(headers=b"Host: other.example\r\n"), 403),
    "no host": (get(headers=b""), 400),
    "two hosts": (get(headers=b"Host: other.example\r\n" + HOST), 400),
    "a long address": (get(b"/trending?exclude=" + b"x" * 40_000), 414),
    "a very long address": (get(b"/" + b"x" * 70_000), 400),
    "an address that is not ASCII": (get(b"/\xff"), 400),
    "an address without end": (b"GET /" + b"x" * 2**20, 400),
    "a header without end": (b"GET / HTTP/1.1\r\nCookie: " + b"x" * 2**20, 400),
    "trailers without end": (IN_CHUNKS + b"0\r\n" + b"a: b\r\n" * 2**18, 400),
    "a large body": (POST + b"Content-Length: 1048577\r\n\r\n", 413),
    "a large body in chunks": (IN_CHUNKS + (b"10000\r\n" + b" " * 2**16 + b"\r\n") * 17, 413),
    "the largest body": (POST + b"Content-Length: 1048576\r\n\r\n" + b"{}".ljust(2**20), 422),
    "a length that is no number": (POST + b"Content-Length: -1\r\n\r\n", 400),
    "two lengths": (POST + b"Content-Length: 2\r\nTransfer-Encoding: chunked\r\n\r\n", 400),
}


@pytest.mark.parametrize("case", CASES)
def test_a_request_gets_its_status(address, case):
    request, status = CASES[case]
    with socket.create_connection(address, timeout=30) as connection:
        with suppress(ConnectionError):  # it may be refused before all is sent
            connection.sendall(request)
        assert connection.recv(12) == b"HTTP/1.1 %d" % status


def test_the_limit_is_for_each_request_of_a_connection(address):
    with socket.create_connection(address, timeout=30) as connection:
        answers = connection.makefile("rb")
        for _ in range(5):
            connection.sendall(get(b"/" + b"x" * 30_000))
            assert answers.readline().startswith(b"HTTP/1.1 404")
            while answers.readline().strip():
                pass
            assert answers.read(22) == b'{"detail":"Not Found"}'
