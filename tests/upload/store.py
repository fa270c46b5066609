"""A stand-in for Pyroscope's push API on loopback, with the default limits of its distributor."""

import json
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

from upload.pprof_file import PprofFile, fields

MEBIBYTE = 1 << 20
STATUSES = {"invalid_argument": 400, "unauthenticated": 401, "unimplemented": 404,
            "resource_exhausted": 429, "unavailable": 503}


class Refusal(Exception):
    pass


def require(condition, message, code="invalid_argument"):
    if not condition:
        raise Refusal(code, message)


def check_labels(pairs):
    keys = [key.replace(".", "_") for key, _ in pairs]
    require(len(keys) <= 30, "too many label names")
    require(len(set(keys)) == len(keys), "duplicate label name")
    require(dict(pairs).get("__name__"), "invalid metric name")
    for key, value in pairs:
        require(re.fullmatch(r"[A-Za-z_.][A-Za-z0-9_.]{0,1023}", key), "invalid label name")
        require(len(value.encode()) <= 2048, "label value too long")


def check_profile(profile):
    require(profile.size <= 4 * MEBIBYTE, "exceeds the size limit")
    require(len(profile.samples) <= 16000, "exceeds the samples count limit")
    require(not profile.start or -3600 < profile.start - time.time() < 600,
            "outside of ingestion window")
    require(profile.types and "-" not in "".join(profile.types), "malformed sample type")
    require(all(len(values) == len(profile.types) for _, _, values in profile.samples),
            "sample value length mismatch")


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        status, reply = 200, b""
        try:
            self.server.push(self.path, self.headers, body)
        except Refusal as refusal:
            code, message = refusal.args
            status, reply = STATUSES[code], json.dumps({"code": code, "message": message}).encode()
        self.send_response(status)
        self.send_header("Content-Length", len(reply))
        self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, *arguments):
        pass


class Store(HTTPServer):
    """`accepted` holds each profile with its labels. `failures` are codes to answer with first."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.accepted, self.attempts, self.failures = [], [], []
        self.required_headers = {}
        self.is_open = threading.Event()
        self.is_open.set()
        self.allowance = 2 * MEBIBYTE, time.monotonic()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def limit_rate(self, size):
        left, since = self.allowance
        now = time.monotonic()
        left = min(2 * MEBIBYTE, left + 4 * MEBIBYTE * (now - since))
        require(size <= left, "push rate limit exceeded", "resource_exhausted")
        self.allowance = left - size, now

    def push(self, path, headers, body):
        self.attempts.append(time.monotonic())
        self.is_open.wait()
        if self.failures:
            raise Refusal(self.failures.pop(0), "as the test asked")
        require(path == "/push.v1.PusherService/Push", "no such path", "unimplemented")
        require(headers["Content-Type"] == "application/proto", "no such codec", "unimplemented")
        for name, value in self.required_headers.items():
            require(headers[name] == value, f"wrong {name}", "unauthenticated")
        for series in map(fields, fields(body)[1]):
            pairs = [(pair[1][0].decode(), pair[2][0].decode()) for pair in map(fields, series[1])]
            for file in map(fields, series[2]):
                profile = PprofFile(file[1][0])
                self.limit_rate(profile.size + sum(len(key + value) for key, value in pairs))
                check_profile(profile)
                for own in {tuple(labels.items()) for _, labels, _ in profile.samples}:
                    check_labels([*pairs, *own])
                self.accepted.append((dict(pairs), profile))

    def totals(self):
        """Each accepted profile's total, by its type as the store's queries name it."""
        found = {}
        for labels, profile in self.accepted:
            (sample_type,) = profile.types
            name = f"{labels['__name__']}:{sample_type}:{profile.period_type}"
            found.setdefault(name, []).append(profile.total)
        return found
