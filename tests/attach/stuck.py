"""A deadlock, a pool of idle threads, a busy thread, suspended tasks, and a child."""

import asyncio
import subprocess
import sys
import threading

first, second = threading.Lock(), threading.Lock()
both_hold = threading.Barrier(3)


def take(own, other):
    with own:
        both_hold.wait()
        other.acquire()  # the deadlock


def spin():
    while True:  # the loop
        pass  # the loop


async def query():
    await asyncio.sleep(999)  # the await


async def serve():
    tasks = [asyncio.create_task(query()) for _ in range(7)]
    await asyncio.sleep(0)
    print("ready", flush=True)
    await asyncio.wait(tasks)


subprocess.Popen(["cat"])
threading.Thread(target=take, args=[first, second], name="transfer-thread").start()
threading.Thread(target=take, args=[second, first], name="audit-thread").start()
both_hold.wait()
if sys.argv[1:]:
    threading.Thread(target=spin, name="busy").start()
asyncio.run(serve())
