"""Async workloads that time themselves: tasks.py CASE [uvloop|pure]. Each prints its seconds."""

import asyncio
import importlib
import json
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context

seconds = Counter()


@contextmanager
def timed(name):
    start = time.monotonic()
    yield
    seconds[name] += time.monotonic() - start


def spin(length):
    end = time.monotonic() + length
    while time.monotonic() < end:
        pass


async def query_db(length=0.6):
    with timed("query_db"):
        await asyncio.sleep(length)


async def call_cache():
    with timed("call_cache"):
        await asyncio.sleep(0.2)


async def render():
    await asyncio.sleep(0)
    with timed("spin"):
        spin(0.3)


async def rows():
    await query_db(0.3)
    yield 1


async def chain():
    await call_cache()
    async for _ in rows():
        await render()


async def by_task():
    await asyncio.create_task(query_db(0.2))


async def by_gather():
    await asyncio.gather(query_db(0.2), asyncio.gather(call_cache(), call_cache()))


async def by_group():
    if not hasattr(asyncio, "TaskGroup"):  # it came in 3.11
        return await asyncio.gather(query_db(0.2), call_cache())
    async with asyncio.TaskGroup() as group:
        group.create_task(query_db(0.2))
        group.create_task(call_cache())


async def by_wait():
    await asyncio.wait([asyncio.create_task(query_db(0.4))])


async def by_wait_for():
    await asyncio.wait_for(query_db(0.2), 60)


async def parents():
    for parent in by_task, by_gather, by_group, by_wait, by_wait_for:
        await parent()


async def listen():
    await asyncio.Event().wait()


async def listener():
    idle = [asyncio.create_task(listen()) for _ in range(3)]
    await call_cache()
    for _ in range(6):
        await query_db(0.1)
    for task in idle:
        task.cancel()


async def visitor():
    for _ in range(5):
        await query_db(0.4)


async def crowd():
    await asyncio.gather(*(visitor() for _ in range(10_000)))


async def long_crowd():
    await asyncio.gather(*(query_db(2) for _ in range(2000)))


async def in_forks():
    with ProcessPoolExecutor(4, get_context("fork")) as pool:
        await call_cache()
        await asyncio.gather(query_db(), asyncio.get_running_loop().run_in_executor(pool, int))


async def on_itself():
    with timed("on_itself"):
        await asyncio.wait(asyncio.all_tasks(), timeout=0.4)


async def in_pool():
    await asyncio.to_thread(spin, 0.5)


def in_thread():
    thread = threading.Thread(target=asyncio.run, args=[query_db()], name="loop")
    thread.start()
    thread.join()


if sys.argv[2:] == ["uvloop"]:
    asyncio.set_event_loop_policy(importlib.import_module("uvloop").EventLoopPolicy())
if sys.argv[2:] == ["pure"]:  # as nest_asyncio does
    asyncio.Task = asyncio.tasks._CTask = asyncio.tasks.Task = asyncio.tasks._PyTask
    asyncio.Future = asyncio.futures._CFuture = asyncio.futures.Future = asyncio.futures._PyFuture
work = globals()[sys.argv[1]]()
if work:
    asyncio.run(work)
print(json.dumps(seconds))
