"""What names cost: CPU time with very many functions in a unit, and memory with a huge binary."""

import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from common import Result, cpu_time_of_children, recording, run

FUNCTIONS = 20_000
CHAIN = 100
ROUNDS = 3
OPTIONS = ["-q", "--hz", "5000"]
HUGE_SIZE = 345e6
MEMORY_TARGET = 563e6 / 3 / HUGE_SIZE  # a third of what release 0.2 took

CHAINS_START = """#include <stdio.h>
#include <time.h>
static void spin(void) {
    for (clock_t end = clock() + 600; clock() < end;) {
        for (volatile int i = 0; i < 50000; i++) {} /* the timer does not fire in the kernel */
    }
}
"""

UNIT = """#include <ctime>
#include <map>
#include <regex>
#include <sstream>
extern "C" void entry() {
    std::map<std::string, int> counts;
    for (const clock_t end = clock() + 20000; clock() < end;) {
        std::ostringstream text;
        text << "key" << counts.size() << " = value";
        std::smatch parts;
        const std::string line = text.str();
        if (std::regex_search(line, parts, std::regex("([a-z]+[0-9]*) *= *(v|w)[a-z]+"))) {
            counts[parts[1]]++;
        }
    }
}
"""


def build_chains(folder: Path, functions: int) -> Path:
    """One unit whose functions call each other in chains, so that a sample has a hundred."""
    lines = [f"static void f{i}(void) {{ {f'f{i - 1}' if i % CHAIN else 'spin'}(); }}"
             for i in range(functions)]
    calls = "\n".join(f"f{i}();" for i in range(CHAIN - 1, functions, CHAIN))
    program = folder / f"chains{functions}"
    source = program.with_suffix(".c")
    source.write_text(CHAINS_START + "\n".join(lines)
                      + f'\nint main(void) {{\n{calls}\nprintf("%ld", clock());\n}}\n')
    run(["gcc", "-g", str(source), "-o", str(program)])
    return program


def build_huge(folder: Path) -> Path:
    """Copies of one optimized C++ unit, each with its own code, and all of them sampled."""
    def shell(script: str) -> None:
        subprocess.run(["sh", "-ec", script], check=True, cwd=folder)

    def link(count: int) -> int:
        names = [f"entry{i}" for i in range(count)]
        (folder / "main.c").write_text("".join(f"void {name}(void);" for name in names)
                                       + f"int main(void) {{ {'(); '.join(names)}(); }}")
        for name in names:
            shell(f"objcopy --redefine-sym entry={name} private.o {name}.o")
        shell("gcc main.c entry*.o -lstdc++ -o huge; rm entry*.o")
        return (folder / "huge").stat().st_size

    (folder / "unit.cc").write_text(UNIT)
    shell("g++ -O2 -g -fno-gnu-unique -c unit.cc; ld -r --force-group-allocation unit.o -o whole.o;"
          "objcopy --keep-global-symbol entry whole.o private.o")
    link(round(HUGE_SIZE / (link(2) - link(1))))
    return folder / "huge"


def own_cpu_time(build: Path, program: Path) -> float:
    """The seconds that `seam record` uses, beyond the microseconds that the program prints."""
    times = []
    for _ in range(ROUNDS):
        before = cpu_time_of_children()
        printed = subprocess.check_output(recording(build, [str(program)], OPTIONS),
                                          cwd=program.parent)
        times.append(cpu_time_of_children() - before - int(printed) / 1e6)
    return statistics.median(times)


def peak_memory(build: Path, program: Path) -> int:
    command = ["time", "-f", "%M", *recording(build, [str(program)], OPTIONS)]
    printed = subprocess.check_output(command, cwd=program.parent, stderr=subprocess.STDOUT)
    return int(printed.split()[-1]) << 10


def results(build: Path) -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as name:
        few, many = (own_cpu_time(build, build_chains(Path(name), count))
                     for count in (FUNCTIONS, 10 * FUNCTIONS))
        yield Result("CPU time to name 200,000 functions of a unit", f"{many:.2f} s",
                     f"20,000: {few:.2f} s", many / few, 12)
        huge = build_huge(Path(name))
        memory, size = peak_memory(build, huge), huge.stat().st_size
        yield Result("Memory to name a huge binary", f"{memory / 1e6:.0f} MB",
                     f"its size {size / 1e6:.0f} MB", memory / size, MEMORY_TARGET)
