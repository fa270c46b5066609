import ctypes
import os
import platform
import shutil
import struct
import tempfile
from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness", "truth")

from harness import BUILD, SCRIPTS, run  # noqa: E402
from runtimes import luas  # noqa: E402


@pytest.fixture(autouse=True)
def scratch_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LUA_PATH", f"{SCRIPTS}/?.lua;;")
    for name in ("COLUMNS", "NO_COLOR"):
        monkeypatch.delenv(name, raising=False)
        os.unsetenv(name)  # readline sets COLUMNS, unseen by os.environ


@pytest.fixture(scope="session")
def has_perf():
    """Asks the kernel. If Seam were asked, a fault in its perf timer would skip the tests."""
    call = {"x86_64": 298, "aarch64": 241}[platform.machine()]
    software, size, task_clock, in_user_space = 1, 64, 1, 0b1100000
    attributes = struct.pack("IIQ24xQ16x", software, size, task_clock, in_user_space)
    numbers = map(ctypes.c_long, (0, -1, -1, 0))  # this thread, any processor, no group, no flags
    event = ctypes.CDLL(None).syscall(ctypes.c_long(call), attributes, *numbers)
    if event >= 0:
        os.close(event)
    return event >= 0


@pytest.fixture
def perf(has_perf):
    if not has_perf:
        pytest.skip("perf events are forbidden here")


@pytest.fixture(params=["perf", "posix"])
def timer(request):
    """Options for each timer in turn."""
    if request.param == "perf":
        request.getfixturevalue("perf")
    return ["--timer", request.param]


@pytest.fixture(params=luas())
def lua(request):
    return request.param


@pytest.fixture
def unknown_lua():
    """Lua 5.3, which says that it is 5.9."""
    program = Path(shutil.which("lua5.3")).read_bytes()
    path = Path("lua5.9").resolve()
    path.write_bytes(program.replace(b"Lua 5.3", b"Lua 5.9"))
    path.chmod(0o755)
    return path


@pytest.fixture
def ordinary_user(monkeypatch):
    """Moves to a folder that anyone can use, and gives the words that run Seam without root."""
    folder = Path(tempfile.mkdtemp())
    folder.chmod(0o777)
    monkeypatch.chdir(folder)
    run("cmake", "--install", BUILD, "--prefix", folder / "seam", umask=0o022)
    drop = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
    yield [*(drop if os.geteuid() == 0 else []), folder / "seam/bin/seam"]
    shutil.rmtree(folder)
