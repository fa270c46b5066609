"""One handler, for a WSGI server and for an ASGI one. A request for /quit stops the server."""

import json
import os
import signal

from flask import Flask

wsgi = Flask(__name__)


def invoice(number):
    lines = [{"item": f"part-{item}", "cents": item * number % 997} for item in range(1500)]
    lines.sort(key=lambda line: line["cents"])
    return json.dumps({"dearest": lines[-20:], "total": sum(line["cents"] for line in lines)})


@wsgi.route("/invoice/<int:number>")
def show(number):
    return invoice(number)


@wsgi.route("/quit")
def stop_master():
    os.kill(os.getppid(), signal.SIGTERM)
    return ""


async def asgi(scope, receive, send):
    if scope["type"] != "http":
        return
    last = scope["path"].rpartition("/")[2]
    body = "" if last == "quit" else invoice(int(last))
    await send({"type": "http.response.start", "status": 200})
    await send({"type": "http.response.body", "body": body.encode()})
    if last == "quit":
        os.kill(os.getpid(), signal.SIGTERM)
