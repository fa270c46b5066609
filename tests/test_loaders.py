"""The recorder goes only where it can load, and every program gets the environment it was given."""

import os
import platform
import shlex
import shutil
import struct
from pathlib import Path

import pytest

from harness import BUILD, MILLISECOND, PROGRAMS, SEAM, TESTS, Between, about, record, run
from namespaces import in_namespace
from runtimes import others

LAUNCHER = PROGRAMS / "launcher"
STATIC = PROGRAMS / "launcher_static"
WITHOUT_EITHER = [PROGRAMS / "without_perf", "--or-ptrace", SEAM]
BY_CPU = ["--clock", "cpu"]

# With no headers and no start files, so that it needs only the 32-bit libc itself.
NARROW = """
extern char **environ;
int puts(const char *), clock(void);
void exit(int);
__attribute__((noinline)) void work(void) {
    while (clock() < 200000) for (volatile int i = 0; i < 50000; i++);
}
__attribute__((force_align_arg_pointer)) void _start(void) {
    work();
    for (char **entry = environ; *entry; entry++) puts(*entry);
    exit(0);
}
"""


@pytest.fixture(scope="module")
def builds(tmp_path_factory):
    """The launcher for each kind of loader that cannot take the recorder."""
    folder = tmp_path_factory.mktemp("builds")
    source = ["-O1", "-g", "-D_GNU_SOURCE", "-DIS_PORTABLE", TESTS / "programs/launcher.c"]
    run("musl-gcc", *source, "-o", folder / "musl")
    shutil.copy(STATIC, folder / "static")
    for index, root in enumerate(others("glibc")):
        (loader,) = Path(root, "lib64").glob("ld-linux*")
        run("gcc", f"--sysroot={root}", f"-B{root}/usr/lib64", *source, "-pthread",
            f"-Wl,--dynamic-linker={loader},--disable-new-dtags,-rpath={root}/lib64",
            "-o", folder / f"glibc{index}")
    if platform.machine() == "x86_64":
        run("gcc", "-m32", "-nostdlib", "-o", folder / "narrow", "-xc", "-", "-xnone",
            "/lib32/libc.so.6", input=NARROW)
    return folder


CAUSES = {"musl": "is not linked with glibc", "static": "is statically linked",
          **{f"glibc{index}": "uses a glibc older" for index in range(len(others("glibc")))},
          **({"narrow": "is 32-bit"} if platform.machine() == "x86_64" else {})}


@pytest.fixture(params=CAUSES)
def foreign(request, builds):
    return builds / request.param


@pytest.fixture
def musl(builds):
    return builds / "musl"


def unchanged(*command, **keywords):
    """Records a command, which must print what it prints without Seam."""
    bare = run(*command)
    profile = record(*command, **{"options": BY_CPU, **keywords})
    own = [line for line in profile.result.stderr.splitlines(True) if not line.startswith("seam: ")]
    assert (profile.result.stdout, "".join(own)) == (bare.stdout, bare.stderr)
    return profile


def assert_worked_once(profile):
    """What a program does before Seam finds it has no stack, but is in the total."""
    assert profile.time("work") == Between(40, 260)
    assert profile.report["total"] / MILLISECOND == about(200)


def assert_recorded(*command):
    """Without perf or ptrace, only the recorder can give samples."""
    profile = unchanged(*command, prefix=WITHOUT_EITHER)
    assert profile.time("work") == about(200)
    assert "only be sampled from outside" not in profile.warnings


def script(path, text):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text(text)
    Path(path).chmod(0o755)
    return f"./{path}"


def loader_of(program):
    return run("readelf", "-p", ".interp", program).stdout.split()[-1]


def by_way(way, program):
    """The command that starts `program work` in this way, beside a decoy of the other kind."""
    os.mkdir("inner")
    os.symlink(program, "inner/program")
    os.symlink(STATIC if program == LAUNCHER else LAUNCHER, "program")
    script("broken/program", "#!/no/such/interpreter\n")
    line = shlex.join([str(program), "work"])
    search = ["env", "PATH=nowhere:broken:inner:."]
    return {
        "execv": [LAUNCHER, "by_execv", program, "work"],
        "execvp": [*search, LAUNCHER, "by_execvp", "program", "work"],
        "fexecve": [LAUNCHER, "by_fexecve", program, "work"],
        "execveat": [LAUNCHER, "by_execveat", "./program", "work"],
        "posix_spawn": [LAUNCHER, "by_posix_spawn_elsewhere", "./program", "work"],
        "posix_spawnp": ["env", "PATH=nowhere:inner:.", LAUNCHER, "by_posix_spawnp", "program",
                         "work"],
        "system": [LAUNCHER, "by_system", line],
        "popen": [LAUNCHER, "by_popen", line],
        "script": ["env", script("outer", f"#!{script('middle', f'#! {program} work')}\n")],
        "plain script": ["env", script("plain", line)],
        "loader": ["env", loader_of(program), program, "work"],
    }[way]


WAYS = ["execv", "execvp", "fexecve", "execveat", "posix_spawn", "posix_spawnp", "system", "popen",
        "script", "plain script", "loader"]


@pytest.mark.parametrize("way", WAYS)
def test_a_program_that_can_take_the_recorder_gets_it(way):
    assert_recorded(*by_way(way, LAUNCHER))


@pytest.mark.parametrize("way", WAYS)
def test_a_program_that_cannot_is_sampled_from_outside(way, musl, perf):
    assert_worked_once(unchanged(*by_way(way, musl)))


@pytest.mark.parametrize("through", [[], ["sh", "-c", '"$@"; true', "sh"], [STATIC, "by_execv"]],
                         ids=["directly", "shell", "static"])
def test_each_kind_of_loader_runs_its_program_unchanged(foreign, through, perf):
    profile = unchanged(*through, foreign, "work")
    if foreign.name == "narrow":
        assert profile.report["total"] / MILLISECOND == about(200)
        assert "narrow is a 32-bit program" in profile.warnings
    else:
        assert_worked_once(profile)


@pytest.mark.parametrize("through", [[], ["env"]], ids=["directly", "child"])
def test_without_perf_or_ptrace_it_runs_and_a_warning_names_the_cause(foreign, through):
    warnings = unchanged(*through, foreign, "work", prefix=WITHOUT_EITHER).warnings
    assert f"{foreign} {CAUSES[foreign.name]}" in warnings and "perf_event_open" in warnings


def test_a_bare_system_call_hands_nothing_on(musl):
    unchanged(LAUNCHER, "by_system_call", musl, "work")


def test_a_loader_of_its_own_that_is_new_enough_takes_the_recorder():
    loader = Path(shutil.copy(loader_of(LAUNCHER), ".")).absolute()
    run("gcc", "-D_GNU_SOURCE", TESTS / "programs/launcher.c", f"-Wl,--dynamic-linker={loader}")
    assert_recorded("./a.out", "work")
    assert_recorded(loader, "--argv0", "other", "--inhibit-cache", "./a.out", "work")


def test_the_recorder_needs_no_newer_glibc_than_loaders_are_checked_for():
    for library in BUILD.glob("libseam-preload*.so"):
        names = [word for word in run("readelf", "-V", library).stdout.split()
                 if word.startswith("GLIBC_")]
        assert max(tuple(map(int, name[6:].split("."))) for name in names) == (2, 35)


def test_ldd_lists_no_recorder():
    profile = record("ldd", LAUNCHER)
    assert "libc.so" in profile.result.stdout and "seam-preload" not in profile.result.stdout
    assert "outside" not in profile.warnings


def test_a_failed_exec_gets_no_warning_and_no_second_sampler(builds):
    too_long = "'x' * 1_000_000"
    Path("retry.py").write_text(
        f"import os\ntry:\n    os.execv('{builds}/musl', [{too_long}])\n"
        f"except OSError:\n    os.execv('{LAUNCHER}', ['launcher', 'work'])\n")
    profile = record("/usr/bin/python3", "retry.py")
    assert profile.time("work") == about(200) and "musl" not in profile.warnings


def test_a_damaged_program_fails_as_it_does_without_seam():
    whole = LAUNCHER.read_bytes()
    far_headers = whole[:32] + struct.pack("Q", 2 ** 63) + whole[40:]
    for number, content in enumerate([whole[:20], whole[:100], far_headers, b"#!", b"#!./self"]):
        Path(script("self", "")).write_bytes(content)
        unchanged("bash", "-c", f"./self; echo {number} $?")


# ---- The environment ----


@pytest.mark.parametrize("launcher", [LAUNCHER, STATIC], ids=["dynamic", "static"])
@pytest.mark.parametrize("through", [[], ["bash", "-c", '"$@"; true', "bash"]],
                         ids=["directly", "shell"])
def test_a_launchers_changes_reach_its_child_which_is_profiled(launcher, through, perf):
    profile = unchanged(*through, launcher, "with_changes", LAUNCHER, "work")
    assert "ADDED=by the launcher" in profile.result.stdout
    assert_worked_once(profile)


@pytest.mark.parametrize("cgo", ["0", "1"], ids=["static", "dynamic"])
def test_what_go_appends_reaches_its_child(cgo, musl, perf):
    Path("main.go").write_text('''package main
import ("os"; "os/exec"; _ "os/user")
func main() {
    command := exec.Command(os.Args[1], "work")
    command.Env, command.Stdout = append(os.Environ(), "ADDED=1"), os.Stdout
    if command.Run() != nil { os.Exit(1) }
}''')
    run("go", "build", "main.go", env=os.environ | {"CGO_ENABLED": cgo, "CC": "gcc"})
    for child in (LAUNCHER, musl):
        assert_worked_once(unchanged("bash", "-c", f"./main '{child}'; true"))


@pytest.mark.parametrize("value", ["", "libm.so.6", "libm.so.6 libdl.so.2"])
def test_the_users_own_preloads_are_loaded_and_passed_on_as_they_were(value):
    command = ["env", f"LD_PRELOAD={value}", "sh", "-c",
               f"grep -q libm.so /proc/self/maps; echo $?; '{LAUNCHER}' work"]
    assert_recorded(*command)


def test_an_environment_that_is_copied_from_proc_brings_no_recorder_along(musl):
    copy = f"xargs -0 sh -c 'exec env -i \"$@\" \"$0\" work' '{musl}' </proc/$$/environ"
    assert "seam-preload" not in record("sh", "-c", copy).result.stdout


def test_the_auxiliary_vector_still_follows_the_environment():
    record(LAUNCHER, "auxiliary_vector")


@pytest.mark.parametrize("case", ["system_contract", "popen_contract"])
def test_system_and_popen_behave_as_libcs_own(case):
    unchanged(LAUNCHER, case)


# ---- Each process counts once ----


def test_a_program_under_valgrind_is_sampled_once(perf):
    profile = record("valgrind", "-q", "--tool=none", LAUNCHER, "work", options=BY_CPU)
    used = profile.report["recording"]["cpu_time"]
    assert profile.report["total"] == Between(0.85 * used, 1.05 * used)


def test_a_child_that_has_the_recorder_is_not_joined_with_its_static_parent(perf):
    profile = record("sh", "-c", f"'{LAUNCHER}' work & exec '{STATIC}' work",
                     options=BY_CPU)
    assert profile.report["total"] / MILLISECOND == about(400)


def test_a_static_program_in_a_pid_namespace_is_found(perf):
    profile = record(*in_namespace(), STATIC, "work")
    assert_worked_once(profile)


def test_a_pid_from_another_namespace_is_no_survivor():
    assert "still running" not in record(*in_namespace(), "true").warnings


def test_a_reused_pid_names_only_the_process_that_has_it_now():
    """The pid of a killed process goes to an orphan that Seam cannot see start."""
    Path("reuse.py").write_text("""import ctypes, os, time
if not (first := os.fork()):
    os.kill(os.getpid(), 9)
os.wait()
time.sleep(0.05)
pids = (ctypes.c_int * 1)(first)
arguments = (ctypes.c_uint64 * 10)(0, 0, 0, 0, 17, 0, 0, 0, ctypes.addressof(pids), 1)
second = ctypes.PyDLL(None).syscall(435, arguments, ctypes.c_long(80))  # clone3, with set_tid
if second == 0:
    time.sleep(60)
assert second == first
""")
    profile = record("/usr/bin/python3", "reuse.py", prefix=[*in_namespace("--mount-proc"), SEAM])
    assert "still running" not in profile.warnings
