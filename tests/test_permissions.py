"""What Seam says where the kernel's settings forbid perf events or tracing.

No setting changes. A mount namespace has files in place of them, and `restricted` refuses what a
kernel with those settings would.
"""

from pathlib import Path

import pytest

from harness import PROGRAMS, SEAM, record, run
from namespaces import in_namespace
from test_attach import WITHOUT_EITHER, reads_memory

USER = ["unshare", "--user", "--map-user=1000", "--map-group=1000"]
# `restricted` makes no exception for root, so this is a root without capabilities.
CONTAINERS_ROOT = []
LOWER_PARANOIA = "sudo sysctl kernel.perf_event_paranoid=2"
LOWER_SCOPE = "sudo sysctl kernel.yama.ptrace_scope=0"


def restricted(*command, paranoia, scope, who=USER, status=0):
    Path("kernel/yama").mkdir(parents=True)
    Path("kernel/perf_event_paranoid").write_text(f"{paranoia}\n")
    Path("kernel/yama/ptrace_scope").write_text(f"{scope}\n")
    script = 'mount --bind kernel /proc/sys/kernel && exec "$@"'
    return run(*in_namespace("--mount-proc"), "sh", "-c", script, "sh", *who,
               PROGRAMS / "restricted", *command, status=status)


def verdicts(*prefix, **settings):
    """On perf events, and on attaching. With no PATH, doctor tries no runtime."""
    lines = restricted("env", "PATH=.", *prefix, SEAM, "doctor", **settings).stdout.splitlines()
    return [line for line in lines if line[4:].startswith(("perf timer:", "--pid and dump:"))]


@reads_memory
def test_stock_debian_lacks_only_perf_events():
    perf, attaching = verdicts(paranoia=3, scope=0)
    assert perf.startswith("NO  perf timer: kernel.perf_event_paranoid is 3.")
    assert LOWER_PARANOIA in perf and "with sudo" in perf and "seccomp" not in perf
    assert attaching.startswith("ok  --pid and dump: by brief ptrace stops")


def test_stock_ubuntu_has_two_causes_each_with_its_cure():
    perf, attaching = verdicts(paranoia=4, scope=1)
    assert "kernel.perf_event_paranoid is 4." in perf and LOWER_PARANOIA in perf
    assert attaching.startswith("NO  --pid and dump: kernel.yama.ptrace_scope is 1,")
    assert LOWER_SCOPE in attaching and "with sudo" in attaching and "seccomp" not in attaching
    assert attaching.endswith("both fail.")


def test_yama_at_2_also_keeps_seam_from_its_own_commands(perf):
    timer, attaching = verdicts(paranoia=2, scope=2)
    assert timer.startswith("ok  perf timer")
    assert LOWER_SCOPE in attaching and "--pid has no script frames" in attaching
    assert "a command that Seam starts" in attaching


def test_yama_at_3_has_no_cure_but_a_reboot():
    _, attaching = verdicts(paranoia=3, scope=3)
    assert "ptrace_scope is 3" in attaching and "reboot" in attaching
    assert "sudo" not in attaching


def test_docker_on_ubuntu_has_three_causes_and_sudo_cures_none():
    perf, attaching = verdicts(PROGRAMS / "without_perf", paranoia=4, scope=1, who=CONTAINERS_ROOT)
    assert "seccomp filter" in perf and "--cap-add PERFMON" in perf
    assert f"on the host: {LOWER_PARANOIA}" in perf
    assert "ptrace_scope is 1" in attaching and "--cap-add SYS_PTRACE" in attaching
    assert "with sudo" not in perf + attaching


@pytest.mark.parametrize("command", ["dump", "record"])
def test_a_command_that_yama_refuses_gives_the_cure(command):
    """With the `exit`, Seam is not the sleep's parent. The sleep ends with the namespace."""
    script = f'sleep 600 & "$0" {command} --pid $!; exit $?'
    errors = restricted("sh", "-c", script, SEAM, paranoia=4, scope=1, status=2).stderr
    assert "kernel.yama.ptrace_scope is 1" in errors and LOWER_SCOPE in errors


def test_waits_that_a_filter_keeps_from_being_read_get_a_warning():
    profile = record("sleep", "0.5", options=["--clock", "wall"], prefix=WITHOUT_EITHER)
    assert "Some waits have no stack: a seccomp filter forbids" in profile.warnings
