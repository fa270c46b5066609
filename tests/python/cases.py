"""Small programs whose stacks are known. The first argument names the one to run."""

import gc
import sys
import time

MILLISECONDS = 100


def spin(milliseconds=MILLISECONDS):
    end = time.thread_time() + milliseconds / 1000
    while time.thread_time() < end:
        for i in range(5000):
            i = i * i % 7 + i * i % 5 + i * i % 3  # the hot line


class Account:
    def __init__(self, is_slow=True):
        if is_slow:
            spin()

    def deposit(self):
        def größe():
            spin()

        größe()


def weigh(item):
    spin()
    return item


def produce():
    yield
    spin()


def delegate():
    yield from produce()


async def fetch():
    import asyncio
    await asyncio.sleep(0)
    spin()


async def serve():
    await fetch()


def compress():
    import zlib
    data = bytes(range(256)) * 1000
    end = time.thread_time() + MILLISECONDS / 1000
    while time.thread_time() < end:
        zlib.compress(data)  # the call of C


def stacks():
    import asyncio
    for count in range(100, -1, -1):  # so that the call is specialized
        account = Account(count == 0)
    account.deposit()
    sorted([1], key=weigh)
    for _ in delegate():
        pass
    asyncio.run(serve())
    compress()


def call_everywhere(text, table):
    yield len(text.upper() if text else "")
    with open(__file__) as file:
        for _ in [file]:
            try:
                raise ValueError
            except ValueError:
                text.replace(*"ab")
            finally:
                max(0, not text.split(sep="b"))
    table.copy()


def builtins():
    text, table = "a" * 50 + "b", dict.fromkeys(range(60_000))
    end = time.thread_time() + 0.25
    while time.thread_time() < end:
        for _ in call_everywhere(text * 12_000, table):
            pass


def collected():
    for name in ("first", "other", "third"):
        scope = {"spin": spin}
        exec(f"def {name}(): spin(60)\n{name}()", scope)
        scope.clear()


class Mortal:
    def __del__(self):
        spin()


def collections():
    seen = []
    assert gc.callbacks == []
    gc.callbacks.append(lambda phase, details: seen.append(phase))
    gc.collect()
    gc.callbacks.clear()
    gc.disable()
    kept = [[i] for i in range(100_000)]
    cycle = Mortal()
    cycle.itself = cycle
    del cycle
    for generation in (0, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2):
        gc.collect(generation)
    assert seen == ["start", "stop"] and kept
    print(*(generation["collections"] for generation in gc.get_stats()), flush=True)


def hoard():
    kept = [(i,) for i in range(400_000)]
    return len(kept)  # frees them


def returning():
    import gc
    gc.disable()
    hoard()


def in_thread():
    spin()


def in_child():
    spin()


def parallel():
    import multiprocessing
    import threading
    workers = [multiprocessing.get_context(method).Process(target=in_child)
               for method in ("fork", "spawn")]
    workers += [threading.Thread(target=in_thread) for _ in range(2)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()


def contend():
    time.sleep(0.02)  # it wakes to find the GIL taken


def waiting():
    import threading
    sys.setswitchinterval(10)
    thread = threading.Thread(target=contend)
    thread.start()
    spin(250)
    thread.join()
    time.sleep(0.1)


def fib(n):
    return n if n < 2 else fib(n - 1) + fib(n - 2)


def fail():
    raise ValueError


def counted():
    import threading
    for _ in range(7):
        list(range(3)).sort(key=fib)
        for _ in (i for i in range(5)):
            divmod(1, 1)
        try:
            fail()
        except ValueError:
            pass
    thread = threading.Thread(target=fib, args=[15])
    thread.start()
    thread.join()


def descend(depth):
    return descend(depth - 1) if depth else spin()


def deep():
    sys.setrecursionlimit(30_000)
    descend(20_000 if sys.version_info >= (3, 11) else 5_000)  # before, each call takes C stack


def small_blocks():
    for _ in range(200_000):
        bytes(200)


def large_blocks():
    for _ in range(2_000):
        bytes(20_000)


def allocating():
    small_blocks()
    large_blocks()
    print(sys.getsizeof(bytes(200)) * 200_000, sys.getsizeof(bytes(20_000)) * 2_000)


def listed():
    import dis
    import json
    spin()
    lines = {offset: line for start, end, line in spin.__code__.co_lines()
             for offset in range(start, end)}
    print(json.dumps([(each.offset, each.opname, lines[each.offset])
                      for each in dis.get_instructions(spin)]))


if __name__ == "__main__":
    globals()[sys.argv[1]]()
