# name: CPython
# command: /usr/bin/python3
# version: {command} --version
# releases: 3\.1[0-5]
# run: {command} {file}
# layers: script runtime
# callback under: sorted

import os
import sys
import time

WORK = int(os.environ["WORK"])


def clock():
    return time.thread_time_ns() // 1_000_000


def light(stop):
    while clock() < stop:
        for i in range(150_000):
            _ = (i * i * 31 + i) % 1009


def heavy(stop):
    while clock() < stop:
        for i in range(150_000):
            _ = (i * i * 31 + i) % 1009  # the hot line


def outer():
    start = clock()
    light(start + WORK)  # the light call
    middle = clock()
    heavy(middle + 2 * WORK)  # the heavy call
    print(f"took light {middle - start}\ntook heavy {clock() - middle}")


def churn():
    for i in range(400):
        _ = (i * i * 31 + i) % 1009


def descend(levels):
    if levels > 1:
        descend(levels - 1)
    else:
        churn()


def recursing():
    descend(12)


def fail():
    churn()
    raise ValueError


def attempt():
    fail()


def recover():
    churn()


def raising():
    try:
        attempt()
    except ValueError:
        recover()


def visit(_):
    churn()


def visiting():
    sorted([0], key=visit)


def produce():
    for _ in range(2):
        churn()
        yield


def consume():
    churn()


def resuming():
    for _ in produce():
        consume()


def measure(phase):
    start = clock()
    while clock() < start + WORK:
        for _ in range(300):
            phase()
    print(f"took {phase.__name__} {clock() - start}")


def hear(_):
    sys.stdin.readline()  # the blocked line


def idle():
    print("listening", flush=True)
    sorted([0], key=hear)


print("ready", flush=True)
sys.stdin.readline()
outer()
for each in recursing, raising, visiting, resuming:
    measure(each)
idle()
sys.exit(3)
