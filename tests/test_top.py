"""The live view and the status line, on a real terminal: tmux."""

import os
import re
import shlex
import shutil
import signal
import tempfile
import time
from pathlib import Path

import pytest

from harness import SEAM, Profile, error_of, run

# It works in bursts, so that a slow test costs little. A file switches it to other work.
APP = """local function first()
  local sum = 0
  for i = 1, 300000 do sum = sum + i % 7 end
end
local function second() for _ = 1, 300000 do end end
print('\\27[31mhello\\27[0m\\tthere')
while true do
  if io.open('switch') then second() else first() end
  os.execute('exec sleep 0.05')
end"""


class Tmux:
    def __init__(self, folder):
        self.prefix = ["tmux", "-u", "-f", os.devnull, "-S", f"{folder}/socket"]
        self.ask("new-session", "-d", "-x", 100, "-y", 30, "PS1='ready> ' HISTFILE= bash --norc")
        self.wait_for("ready>")

    def ask(self, *words):
        return run(*self.prefix, *words).stdout

    def press(self, *keys):
        self.ask("send-keys", *keys)

    def start(self, arguments):
        self.press(f"{shlex.quote(str(SEAM))} {arguments}", "Enter")

    def screen(self):
        return self.ask("capture-pane", "-p")

    def state(self, name):
        return self.ask("display-message", "-p", f"#{{{name}}}").strip()

    def wait_until(self, test):
        deadline = time.monotonic() + 60
        while not (result := test()):
            assert time.monotonic() < deadline, self.screen()
            time.sleep(0.1)
        return result

    def wait_for(self, pattern):
        return self.wait_until(lambda: re.search(pattern, self.screen(), re.MULTILINE))

    def wait_for_no(self, pattern):
        self.wait_until(lambda: not re.search(pattern, self.screen()))

    def wait_for_restoration(self):
        names = ["alternate_on", "cursor_flag", "keypad_cursor_flag", "scroll_region_lower"]
        self.wait_until(lambda: [self.state(name) for name in names] == ["0", "1", "0", "29"])

    def job(self):
        shell = self.state("pane_pid")
        return int(Path(f"/proc/{shell}/task/{shell}/children").read_text())


@pytest.fixture
def tmux():
    if not shutil.which("tmux"):
        pytest.skip("tmux is not installed")
    Path("app.lua").write_text(APP)
    with tempfile.TemporaryDirectory() as folder:  # a socket's path must be short
        terminal = Tmux(folder)
        yield terminal
        terminal.ask("kill-server")


def test_it_shows_functions_layers_and_lines_and_saves_the_profile(tmux):
    tmux.start("top -q -- lua5.4 app.lua; echo status $?")
    tmux.wait_for(r"% +script +first +app.lua:1$")
    tmux.wait_for(r"script \d+\.\d%")
    tmux.press("2")
    tmux.wait_for(r"% +first +app.lua:3 +for i = 1, 300000")
    tmux.press("1", "/", "first", "Enter", "Enter")
    tmux.wait_for(r"› first(.|\n)*% +app.lua:3 +for i(.|\n)*Called by\n.*% .*\(main chunk\)")
    tmux.press("End", "Enter")
    tmux.wait_for(r"› first › \(main chunk\)(.|\n)* Calls\n")
    tmux.press("q")
    tmux.wait_for("^hello +there\nstatus 0")
    tmux.wait_for_restoration()
    assert Profile("profile.seam").time("first") > 0


def test_sorting_pausing_and_resetting(tmux):
    tmux.start("top -q -- lua5.4 app.lua")
    tmux.wait_for(r"▾self(.|\n)*script +first")
    tmux.press("s")
    tmux.wait_for("▾total")
    tmux.press("s", "/", "app.lua", "Enter")
    tmux.wait_for(r"function +where\n.*\(main chunk\).*\n.*first")
    tmux.press("p")
    tmux.wait_for("PAUSED")
    paused = tmux.screen()
    Path("switch").touch()
    time.sleep(1.2)
    assert tmux.screen() == paused
    tmux.press("p")
    tmux.wait_for("script +second")
    tmux.press("r")
    tmux.wait_for(r"since reset(.|\n)*script +second")
    assert "first" not in tmux.screen()
    tmux.press("q")
    tmux.wait_until(Path("profile.seam").exists)
    assert Profile("profile.seam").time("first") > 0


def test_the_program_has_a_terminal_to_talk_on_and_its_status_is_passed_on(tmux):
    Path("ask.sh").write_text("[ -t 1 ] && echo 'Who?'; read -r name; echo \"Hi $name\"; exit 5")
    tmux.start("top -q -- sh ask.sh; echo status $?")
    tmux.wait_for(r"^│ Who\?")
    tmux.press("o", "Enter", "quinn", "Enter")
    tmux.wait_for(r"^Who\?\nquinn\nHi quinn\nstatus 5")


def test_redirected_output_goes_where_it_was_sent(tmux):
    tmux.start("top -q -- seq 3 > out; echo status $?")
    tmux.wait_for("^status 0")
    assert Path("out").read_text() == "1\n2\n3\n"


def test_control_characters_in_a_name_stay_text(tmux):
    tmux.start("top -q -- sh -c 'sleep 100' $'\\e[2Jx'")
    tmux.wait_for(r"^sh -c sleep 100 \\x1b\[2Jx")


def test_the_terminal_is_restored_after_a_stop_an_interrupt_or_a_kill(tmux):
    tmux.start("top -q -- sleep 100")
    tmux.wait_for("1 Functions")
    tmux.press("C-z")
    tmux.wait_for_restoration()
    tmux.press("fg", "Enter")
    tmux.wait_for("1 Functions")
    tmux.press("C-c")
    tmux.wait_for_restoration()
    tmux.wait_until(Path("profile.seam").exists)

    tmux.start("top -q -- sh -c 'grep -om1 /dev/shm/seam.* /proc/$$/maps >shared; exec cat'")
    tmux.wait_for(r"cat.*samples?,(.|\n)*wait:read")
    os.kill(tmux.job(), signal.SIGKILL)
    tmux.wait_for_restoration()
    Path(Path("shared").read_text().strip() or "none").unlink(missing_ok=True)


def test_a_tiny_window_is_survived(tmux):
    tmux.start("top -q -- lua5.4 app.lua")
    tmux.wait_for("script +first")
    tmux.ask("resize-window", "-x", 12, "-y", 3)
    tmux.press("Enter", "o", "PageUp", "?", "x", "1")
    tmux.wait_for("^q quit")
    tmux.ask("resize-window", "-x", 50, "-y", 12)
    tmux.wait_for(r"% +first +app.lua:1$")


def test_without_a_terminal_it_says_so_and_runs_nothing():
    assert "needs a terminal" in error_of("top", "touch", "ran", start_new_session=True)
    assert not Path("ran").exists()


def test_record_has_a_status_line_while_the_program_is_quiet_and_leaves_no_trace(tmux):
    Path("talk.sh").write_text("""seq 40; printf 'half '
        until [ -e go ]; do sleep 0.1; done
        echo line; until [ -e end ]; do printf '\\r'; sleep 0.1; done""")
    tmux.start("record -- sh talk.sh")
    tmux.wait_for(r"^40\nhalf\nseam: recording for .* samples?, CPU \d+%$")
    Path("go").touch()
    tmux.wait_for_no("seam: recording")
    Path("end").touch()
    tmux.wait_for("Saved profile.seam")
    tmux.wait_for_restoration()
    history = tmux.ask("capture-pane", "-p", "-S", "-")
    assert "".join(f"{n}\n" for n in range(1, 41)) + "half line\n" in history
    assert "seam: recording" not in history


def test_the_status_line_goes_when_the_job_is_stopped(tmux):
    tmux.start("record -- sleep 100")
    tmux.wait_for("seam: recording")
    tmux.press("C-z")
    tmux.wait_for("Stopped")
    tmux.wait_for_restoration()
    assert "seam: recording" not in tmux.screen()
    tmux.press("fg", "Enter")
    tmux.wait_for("seam: recording")
