"""Cases with generated code, thrown exceptions and subinterpreters. argv[1] names one."""

import os
import sys
import time


def spin(milliseconds):
    end = time.thread_time() + milliseconds / 1000
    while time.thread_time() < end:
        total = 0
        for number in range(20000):
            total += number


def repeat(milliseconds, function, *arguments):
    """Prints the CPU time that it took, in milliseconds."""
    start = time.thread_time()
    while time.thread_time() < start + milliseconds / 1000:
        function(*arguments)
    print((time.thread_time() - start) * 1000)


def compiled():
    import math
    import numba

    @numba.njit
    def kernel(rounds):
        state, total = 1, 0.0
        for number in range(rounds):
            state = (state * 31 + number) % 1000003
            if number % 32 == 0:
                total += math.hypot(state, total) % 7
        return total

    kernel(1)
    repeat(300, kernel, 1000000)


def load(code):
    import ctypes
    import mmap
    memory = mmap.mmap(-1, len(code), flags=mmap.MAP_PRIVATE,
                       prot=mmap.PROT_READ | mmap.PROT_WRITE | mmap.PROT_EXEC)
    memory.write(code)
    address = ctypes.addressof(ctypes.c_char.from_buffer(memory))
    callback = ctypes.CFUNCTYPE(ctypes.c_long, ctypes.c_long)
    function = ctypes.CFUNCTYPE(ctypes.c_long, ctypes.c_long, callback)(address)
    function.memory = memory
    return function, callback


def called_back(rounds):
    spin(3)
    return 0


def frameless():
    with open("code.bin", "rb") as file:
        function, callback = load(file.read())
    repeat(400, function, 2000000, callback(called_back))


def opaque():
    """It counts down with its stack pointer in another register, which no unwinder can follow."""
    function, callback = load(bytes.fromhex(
        "4889e0"  # mov rax, rsp
        "4881ec00080000"  # sub rsp, 2048
        "48c7042400000000"  # mov qword [rsp], 0
        "4889e9" "31ed"  # mov rcx, rbp; xor ebp, ebp
        "48ffcf" "75fb"  # dec rdi; jnz to that
        "4889cd" "4889c4" "c3"))  # mov rbp, rcx; mov rsp, rax; ret
    repeat(200, function, 10000000, callback(called_back))


def fib(number):
    return number if number < 2 else fib(number - 1) + fib(number - 2)


def plain():
    spin(150)
    repeat(150, fib, 18)
    print(os.getpid())


def cancelled():
    import asyncio

    async def leaf():
        try:
            await asyncio.sleep(9)
        except asyncio.CancelledError:
            spin(100)

    async def middle():
        await leaf()

    async def top():
        await middle()

    async def cancel():
        task = asyncio.create_task(top())
        await asyncio.sleep(0)
        task.cancel()
        await task

    asyncio.run(cancel())


def inner():
    while True:
        try:
            yield
        except KeyError:
            spin(100)
        except GeneratorExit:
            closing()
            raise


def closing():
    spin(100)


def between():
    yield from inner()


def outer():
    yield from between()


def thrown():
    generator = outer()
    next(generator)
    generator.throw(KeyError())
    generator.close()


JOB = """
import threading
def job(): pass
thread = threading.Thread(target=job)
thread.start()
thread.join()
job()
"""


def interpreters():
    """Runs JOB four times: here, twice in a subinterpreter, and in one that a thread makes."""
    import threading
    module = __import__("_interpreters" if sys.version_info >= (3, 13) else "_xxsubinterpreters")

    def run_apart(times):
        interpreter = module.create(**({"isolated": False} if sys.version_info < (3, 12) else {}))
        for _ in range(times):
            assert module.run_string(interpreter, JOB) is None
        module.destroy(interpreter)

    exec(JOB, {})
    run_apart(2)
    thread = threading.Thread(target=run_apart, args=[1])
    thread.start()
    thread.join()


def pooled():
    from concurrent.futures import InterpreterPoolExecutor
    with InterpreterPoolExecutor(2) as pool:
        list(pool.map(spin, [20] * 4))
    spin(20)


if __name__ == "__main__":
    globals()[sys.argv[1]]()
