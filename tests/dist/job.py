"""Spends known CPU times: in Python, in a module that dlopen loads, and in a thread."""

import decimal
import os
import threading
import time


def plain(end):
    while time.thread_time() < end:
        sum(range(10000))


def in_module(end):
    while time.thread_time() < end:
        decimal.Decimal(2).sqrt(decimal.Context(prec=1000))


def in_thread(end):
    while time.thread_time() < end:
        sum(range(10000))


plain(time.thread_time() + 0.9)
in_module(time.thread_time() + 0.6)
thread = threading.Thread(target=in_thread, args=[0.6])
thread.start()
thread.join()
os.system(f"lua5.4 {os.path.dirname(__file__)}/job.lua")
