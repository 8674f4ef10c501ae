import json
import socket
import threading
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from custody_sdk import CustodyError, errors

PASS, LOSE_ANSWER, STALL = "pass", "lose the answer", "stall"
GATEWAY = (502, "<h1>Bad gateway</h1>")


def problem(status, code):
    return status, json.dumps({"code": code, "detail": f"It is {code}."})


class Proxy(BaseHTTPRequestHandler):
    """Treats each request as the next step of its server's script says. The last step repeats."""

    def do_POST(self):
        script, seen = self.server.script, self.server.seen
        body = self.rfile.read(int(self.headers["content-length"]))
        step = script[min(len(seen), len(script) - 1)]
        seen.append(self.headers)
        if step == STALL:
            self.rfile.read()
            return
        if step in (PASS, LOSE_ANSWER):
            request = urllib.request.Request(self.server.target + self.path, body, dict(self.headers))
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
                answer = response.read().decode()
            if step == LOSE_ANSWER:
                return
            step = 200, answer
        self.send_response(step[0])
        self.end_headers()
        self.wfile.write(step[1].encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def through(server, connect):
    proxy = ThreadingHTTPServer(("127.0.0.1", 0), Proxy)
    proxy.target, proxy.seen = server.url, []
    threading.Thread(target=proxy.serve_forever, args=[0.01], daemon=True).start()

    def make(*script, **options):
        proxy.script = script
        return connect(f"http://127.0.0.1:{proxy.server_port}", server.token, **options), proxy.seen

    yield make
    proxy.shutdown()
    proxy.server_close()


def test_a_call_whose_answer_is_lost_takes_effect_once(through, server, scope):
    client, seen = through(problem(503, "busy"), LOSE_ANSWER, PASS)
    made = client.tokens.create(scope, role="auditor")
    assert [token.id for token in server.tokens.list() if token.name == scope] == [made.id]
    assert [headers["idempotency-resent"] for headers in seen] == [None, None, "true"]
    client.status()
    assert [headers["idempotency-key"] == seen[0]["idempotency-key"] for headers in seen] == [True, True, True, False]


@pytest.mark.parametrize(
    ("script", "expected", "is_retried"),
    [
        ([problem(503, "busy")], errors.BusyError, True),
        ([problem(503, "store-read-only")], errors.StoreReadOnlyError, False),
        ([problem(500, "internal")], errors.OutcomeUnknownError, False),
        ([GATEWAY], errors.OutcomeUnknownError, True),
        ([(429, "Slow down")], errors.StoreUnavailableError, True),
        ([(200, "<html>")], errors.StoreUnavailableError, False),
        ([GATEWAY, problem(401, "unauthenticated")], errors.OutcomeUnknownError, True),
        ([GATEWAY, problem(409, "conflict")], errors.ConflictError, True),
    ],
)
def test_which_failures_are_retried(through, script, expected, is_retried):
    client, seen = through(*script, retry_for=0.05)
    with pytest.raises(expected):
        client.sweep()
    assert (len(seen) > 1) == is_retried


def test_each_attempt_carries_the_hosts_trace(through):
    tracer = pytest.importorskip("opentelemetry.sdk.trace").TracerProvider().get_tracer("host")
    client, seen = through(problem(503, "busy"), PASS)
    with tracer.start_as_current_span("step") as span:
        client.status()
    assert [int(headers["traceparent"].split("-")[2], 16) for headers in seen] == [span.context.span_id] * 2


def test_a_newer_servers_code_is_kept(through):
    client, _ = through(problem(400, "added-later"))
    with pytest.raises(CustodyError, match="It is added-later") as caught:
        client.sweep()
    assert caught.value.code == "added-later"


def test_an_answer_that_never_comes(through):
    client, _ = through(STALL, timeout=0.3, retry_for=0)
    with pytest.raises(errors.OutcomeUnknownError, match="timed out|Timeout"):
        client.sweep()


def test_a_request_over_the_limit_is_not_sent(through):
    client, seen = through(PASS)
    with pytest.raises(errors.LimitExceededError, match="over 8 MiB"):
        client.recall("x" * 2**23, scope="acme")
    assert seen == []


def test_a_failure_of_tls_is_not_retried(connect, server):
    with pytest.raises(errors.StoreUnavailableError, match="SSL"):
        connect(server.url.replace("http", "https"), server.token, retry_for=3600).sweep()


def test_a_server_that_is_down_is_named(connect):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unheard.getsockname()[1]}"
        with pytest.raises(errors.StoreUnavailableError, match=f"at http://{address} did not answer .*refused"):
            connect(f"http://me:secret@{address}", "token", retry_for=0.05).sweep()
