"""Two greenlets that take turns. One is started deep in the main one's stack, the other by it."""

import time

from greenlet import getcurrent, greenlet


def spin():
    end = time.thread_time() + 0.01
    while time.thread_time() < end:
        sum(range(20_000))


def work():
    while True:
        spin()
        MAIN.switch()


def first():
    work()


def second():
    work()


def start(function, depth):
    if depth > 0:
        return list(map(start, [function], [depth - 1]))[0]
    started = greenlet(function)
    started.switch()
    return started


MAIN = getcurrent()
for each in [start(first, 20), start(second, 0)] * 14:
    each.switch()
    spin()
