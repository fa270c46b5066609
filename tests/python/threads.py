"""Threads with names. The first argument is the case to run."""

import concurrent.futures
import os
import pathlib
import sys
import threading
import time

LONG = "a name that is longer than the kernel's, and ünïcode"


def burn(seconds=0.05):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        pass


def run(thread):
    thread.start()
    thread.join()


def rename(name):
    threading.current_thread().name = name


class Slotted(threading.Thread):
    __slots__ = ("job",)


def working():
    run(threading.Thread(target=burn, name=LONG))
    run(threading.Thread(target=lambda: (burn(), rename("renamed"), burn(0.1)), name="at first"))
    run(Slotted(target=burn, name="slotted"))
    with_dict = threading.Thread(target=burn, name="with a dict")
    vars(with_dict)[1] = "a key that is no string"
    run(with_dict)
    with concurrent.futures.ThreadPoolExecutor(1, "pool") as pool:
        pool.submit(burn)
    rename("boss")
    burn(0.1)


def brief():
    for number in range(20):
        run(threading.Thread(name=f"brief {number}"))
    run(threading.Thread(target=rename, args=["last word"]))
    threading.Thread(target=threading.Event().wait, name="daemon", daemon=True).start()
    rename("boss")


def start_idlers():
    threads = [threading.Thread(target=threading.Event().wait, name=name, daemon=True)
               for name in (LONG, "at first")]
    for thread in threads:
        thread.start()
    return threads


def await_looks():
    """Until Seam's recovery file has the new name, however busy the machine is."""
    folder = pathlib.Path(os.environ["TMPDIR"])
    deadline = time.monotonic() + 60
    while not any(b"renamed" in path.read_bytes() for path in folder.iterdir()):
        assert time.monotonic() < deadline
        time.sleep(0.02)


def blocked(threads=None):
    threads = threads or start_idlers()
    time.sleep(0.1)
    threads[1].name = "renamed"
    await_looks()


def kernel_names():
    def show():
        with open("/proc/thread-self/comm") as name:
            print(name.read())
        burn()

    run(threading.Thread(target=show, name="ingest"))
    show()


def await_profiler():
    print("ready", flush=True)
    sys.stdin.read()


def attached_working():
    await_profiler()
    working()


def attached_blocked():
    threads = start_idlers()
    await_profiler()
    blocked(threads)


globals()[sys.argv[1]]()
