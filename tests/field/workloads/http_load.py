"""Asks shop.py for a fixed number of invoices, prints their digest, and stops it."""

import hashlib
import sys
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection

REQUESTS = 500


def get(path: str) -> bytes:
    connection = HTTPConnection("127.0.0.1", int(sys.argv[1]), timeout=60)
    connection.request("GET", path)
    with connection.getresponse() as response:
        assert response.status == 200
        return response.read()


with ThreadPoolExecutor(4) as pool:
    bodies = pool.map(get, (f"/invoice/{number}" for number in range(REQUESTS)))
    print(hashlib.sha256(b"".join(bodies)).hexdigest())
get("/quit")
