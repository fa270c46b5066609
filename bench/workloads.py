"""Real programs, as a user would run them, and the profilers that the user would otherwise take."""

import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from common import SOURCE

FIELD = SOURCE / "tests/field/workloads"


@dataclass(frozen=True)
class Workload:
    """Its commands write only to their working directory, which is new for each run."""

    name: str
    command: Sequence[str]
    peer_name: str = ""
    peer: Sequence[str] = ()


def install(registry: str, *packages: str) -> Path:
    name = "+".join(packages).replace("=", "")
    return Path(subprocess.check_output([SOURCE / "scripts/get-tool", registry, name, *packages],
                                        text=True).strip())


def conda_python() -> Path:
    """Unlike Debian's builds, its interpreter and mypy's extension have their DWARF."""
    return install("conda", "python=3.12", "pygments=2.21", "mypy=1.20")


def under_py_spy(options: Sequence[str], command: Sequence[str]) -> list[str]:
    """py-spy often fails as its program ends, having written its profile."""
    py_spy = str(install("conda", "py-spy") / "bin/py-spy")
    return ["sh", "-c", '"$@"; test -s stacks', "sh", py_spy, "record", *options, "--format", "raw",
            "-o", "stacks", "--", *command]


def pygments(scratch: Path) -> Workload:
    library, source = conda_python() / "lib/python3.12", scratch / "source.py"
    source.write_bytes(b"".join((library / f"{name}.py").read_bytes()
                                for name in ("_pydecimal", "turtle", "inspect", "typing")))
    command = [str(conda_python() / "bin/python3"), "-m", "pygments", "-o", "out.html", str(source)]
    return Workload("Pygments", command, "py-spy at 100 Hz", under_py_spy(["-r", "100"], command))


def mypy() -> Workload:
    return Workload("mypy", [str(conda_python() / "bin/mypy"), "--strict", "--cache-dir=/dev/null",
                             str(FIELD / "http_load.py")])


def tsc() -> Workload:
    node = str(install("conda", "nodejs=22") / "bin/node")
    arguments = [str(install("npm", "typescript@5.9.3") / "node_modules/typescript/lib/tsc.js"),
                 "--strict", "--target", "es2020", "--outDir", ".", str(FIELD / "routes.ts")]
    return Workload("tsc", [node, *arguments], "--cpu-prof", [node, "--cpu-prof", *arguments])


def javac() -> Workload:
    command = ["javac", "-d", ".",
               *(str(SOURCE / f"tests/java/{name}.java") for name in ("Layers", "Clock"))]
    return Workload("javac", command, "JFR",
                    [*command, "-J-XX:StartFlightRecording:filename=peer.jfr,settings=profile"])


def pod2man(scratch: Path) -> Workload:
    library = subprocess.check_output(["perl", "-MConfig", "-e", "print $Config{privlibexp}"],
                                      text=True)
    source = scratch / "long.pod"
    source.write_bytes(Path(library, "pod/perldiag.pod").read_bytes() * 16)
    return Workload("pod2man", ["pod2man", str(source), "long.1"])


def composer(scratch: Path) -> Workload:
    """It resolves packages that are all in its own composer.json. A dry run writes no lock file."""
    catalog = subprocess.check_output(["php", FIELD / "catalog.php", "150"])
    (scratch / "composer.json").write_bytes(catalog)
    return Workload("Composer", ["env", "COMPOSER_DISABLE_NETWORK=1", "COMPOSER_ALLOW_SUPERUSER=1",
                                 "COMPOSER_HOME=.", "composer", "update", "--dry-run", "--quiet",
                                 "--no-audit", "--no-interaction", f"--working-dir={scratch}"])


def rdoc() -> Workload:
    """Debian's Ruby documents a part of its own library."""
    library = subprocess.check_output(
        ["/usr/bin/ruby", "-e", "print RbConfig::CONFIG['rubylibdir']"], text=True)
    sources = [f"{library}/{name}" for name in ("net", "csv", "csv.rb", "fileutils.rb", "set.rb")]
    return Workload("RDoc", ["/usr/bin/rdoc", "--quiet", "--op", "out", *sources])


def shell_script(name: str, shell: str, script: str) -> Workload:
    """Its peer is a trace that has times and lines."""
    prompt = {"bash": "+$EPOCHREALTIME $BASH_SOURCE:$LINENO ", "zsh": "+%D{%s.%6.} %x:%I> "}[shell]
    return Workload(f"{shell}: {name}", [shell, "-c", script], "xtrace",
                    [shell, "-c", f"PS4='{prompt}'; exec 2>trace; set -x; {script}"])


def command_loop(shell: str, turns: int) -> Workload:
    return shell_script("a loop of /bin/true", shell,
                        f"for ((i = 0; i < {turns}; i++)); do /bin/true; done")
