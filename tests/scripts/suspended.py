"""Encodes JSON in one task, while as many others as the argument says are suspended."""

import asyncio
import json
import sys


async def receive(event):
    await event.wait()


async def connection(event):
    await receive(event)


async def main():
    event = asyncio.Event()
    connections = [asyncio.create_task(connection(event)) for _ in range(int(sys.argv[1]))]
    for turn in range(10_000):
        json.dumps([{"item": item, "turn": turn} for item in range(300)])
        await asyncio.sleep(0)
    event.set()
    await asyncio.gather(*connections)


asyncio.run(main())
