"""The programs of the soak, and what each does without Seam."""

import shutil
import subprocess
import time
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from runtimes import others

HERE = Path(__file__).parent
SOURCES = HERE / "storms"
C_STORMS = ["threads", "forks", "libraries", "allocations", "signals", "fibers", "everything"]
JAVA_COLLECTORS = ["G1", "Serial", "Parallel"]


@dataclass
class Storm:
    name: str
    command: list

    @cached_property
    def bare(self):
        """Its result, with the `seconds` that it took."""
        start = time.monotonic()
        result = subprocess.run(self.command, stdin=subprocess.DEVNULL, capture_output=True)
        result.seconds = time.monotonic() - start
        assert result.returncode in (0, 5) and result.stdout, f"{self.name} is broken: {result}"
        return result


def compile_c(source, output, *options, **keywords):
    subprocess.run(["cc", "-O2", "-g", "-D_GNU_SOURCE", "-pthread", *options, source, "-o", output],
                   check=True, **keywords)
    return output


def on_each(runtime, usual, *arguments, variant=""):
    return [Storm(f"{runtime}{number or ''}{variant}", [command, *arguments])
            for number, command in enumerate([usual, *others(runtime)])]


def prepare(build, folder):
    """The storms that can run here, and the programs that the others lack."""
    native = compile_c(SOURCES / "storm.c", folder / "storm")
    counted = compile_c(SOURCES / "storm.c", folder / "counted", "-finstrument-functions")
    # The linker warns of dlopen, which these storms never call.
    static = compile_c(SOURCES / "storm.c", folder / "static", "-static", stderr=subprocess.DEVNULL)
    if shutil.which("javac"):
        subprocess.run(["javac", "--release", "11", "-d", folder, SOURCES / "Storm.java"],
                       check=True)
    java = "java" if shutil.which("javac") else "javac"
    storms = [
        *(Storm(f"c-{name}", [native, name]) for name in C_STORMS),
        *(Storm(f"counted-{name}", [counted, name]) for name in ("signals", "everything")),
        *(Storm(f"static-{name}", [static, name]) for name in ("signals", "threads", "forks")),
        *(storm for name in JAVA_COLLECTORS for storm in on_each(
            "java", java, f"-XX:+Use{name}GC", "-XX:-UsePerfData", "-Xmx64m", "-cp", folder,
            "Storm", variant=f"-{name.lower()}")),
        *on_each("lua", "lua5.4", SOURCES / "storm.lua"),
        *on_each("luajit", "luajit", SOURCES / "storm.lua"),
        *on_each("python", "/usr/bin/python3", SOURCES / "storm.py"),
        *on_each("node", "node", "--expose-gc", SOURCES / "storm.js"),
        *on_each("php", "php", SOURCES / "storm.php"),
        *on_each("php", "php", "-dopcache.enable_cli=1", "-dopcache.jit_buffer_size=16M",
                 "-dopcache.jit=tracing", SOURCES / "storm.php", variant="-jit"),
        *on_each("ruby", "ruby", SOURCES / "storm.rb"),
        *on_each("ruby", "ruby", "--yjit", SOURCES / "storm.rb", variant="-yjit"),
        *on_each("gcl", "gcl", "-f", SOURCES / "storm.lisp"),
        *on_each("perl", "/usr/bin/perl", SOURCES / "storm.pl"),
        *on_each("bash", "bash", SOURCES / "storm.sh"),
        *on_each("zsh", "zsh", SOURCES / "storm.sh"),
        Storm("s7", [build / "examples/s7-host", SOURCES / "storm.scm"]),
    ]
    missing = {str(storm.command[0]) for storm in storms if not shutil.which(storm.command[0])}
    return [storm for storm in storms if str(storm.command[0]) not in missing], sorted(missing)
