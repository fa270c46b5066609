"""Greenlets that time themselves, as tasks.py does."""

import json
import time

import gevent

seconds = {}


def query_db():
    gevent.sleep(0.6)


def call_cache():
    list(map(gevent.sleep, [0.1] * 3))


def spin():
    end = time.monotonic() + 0.2
    while time.monotonic() < end:
        pass


def timed(work):
    start = time.monotonic()
    work()
    seconds[work.__name__] = time.monotonic() - start


def request(work):
    for _ in map(timed, [work]):  # through C, so that some frames are on the C stack
        pass


for _ in range(300):
    gevent.spawn(int).join()
gevent.joinall([gevent.spawn(request, work) for work in (query_db, call_cache, spin)])
print(json.dumps(seconds))
