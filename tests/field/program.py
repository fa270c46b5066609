"""What an entry of programs.py can say. docs/internals/field.md explains each field."""

import os
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from peers import Peer

SOURCE = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Expected:
    """A warning that is true of a program, so Seam must give it."""

    pattern: str
    excuses: Sequence[str] = ()  # the metrics whose accounts it explains
    only_attached: bool = False


@dataclass(frozen=True)
class Program:
    name: str
    command: str
    debian: str = ""
    conda: str = ""
    npm: str = ""
    prepare: str = ""
    load: str = ""
    options: str = ""
    products: str = ""
    varies: str = ""
    supported: bool = True
    function: str = ""
    slow_line: str = ""
    peer: Peer | None = None
    warnings: Sequence[Expected] = ()
    attaches: bool = False
    quick: bool = False


def script(name: str, *arguments: str) -> str:
    return subprocess.run([SOURCE / "scripts" / name, *arguments], check=True, text=True,
                          stdout=subprocess.PIPE).stdout.strip()


def install_debian_packages(programs: Sequence[Program]) -> None:
    names = sorted({name for program in programs for name in program.debian.split()})
    subprocess.run([SOURCE / "scripts/install-packages", *(f"package:{name}" for name in names)],
                   check=True)


@cache
def tool_folder(registry: str, packages: str) -> str:
    name = "+".join(packages.split()).replace("=", "").replace("/", "-")
    return script("get-tool", registry, name, *packages.split())


def environment_of(program: Program, build: Path) -> dict[str, str]:
    """Installs its other packages. Nothing of the user's is passed on, so runs are alike."""
    environment = {"PATH": os.defpath, "LANG": "C.UTF-8", "BUILD": str(build),
                   "SOURCE": str(SOURCE), "WORKLOADS": str(SOURCE / "tests/field/workloads"),
                   "PYTHONDONTWRITEBYTECODE": "1", "PYTHONHASHSEED": "0"}
    if program.conda:
        environment["PATH"] = f"{tool_folder('conda', program.conda)}/bin:{environment['PATH']}"
    if program.npm:
        environment["MODULES"] = f"{tool_folder('npm', program.npm)}/node_modules"
        environment["PATH"] = f"{environment['MODULES']}/.bin:{environment['PATH']}"
    return environment
