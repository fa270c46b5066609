"""A FastAPI app whose handler awaits a slow store. A request for /quit stops the server."""

import asyncio
import os
import signal

from fastapi import FastAPI

app = FastAPI()


async def fetch_customer(number):
    await asyncio.sleep(0.001)
    return f"customer-{number % 7}"


async def fetch_lines(number):
    await asyncio.sleep(0.02)  # the slow line
    return [item * number % 997 for item in range(50)]


@app.get("/invoice/{number}")
async def show(number: int):
    customer, lines = await asyncio.gather(fetch_customer(number), fetch_lines(number))
    return {"customer": customer, "total": sum(lines)}


@app.get("/quit")
async def stop():
    os.kill(os.getpid(), signal.SIGTERM)
