import signal
import subprocess
import sys

import pytest

from touchline.cli import signals

PRINTS_AFTER_A_HANGUP = """
import os, pty, runpy, signal, sys
signals = runpy.run_path(sys.argv[1])
signal.signal(signal.SIGHUP, signal.SIG_DFL)
window, terminal = pty.openpty()
os.dup2(terminal, 2)
with signals["noting"]() as received:
    os.close(window)
    signal.raise_signal(signal.SIGHUP)
    os.write(2, b"progress")
print(received)
"""


def test_a_closed_terminal_does_not_stop_the_saving():
    command = [sys.executable, "-c", PRINTS_AFTER_A_HANGUP, signals.__file__]
    assert subprocess.check_output(command) == b"[1]\n"


def test_only_a_second_ctrl_c_interrupts():
    with signals.noting() as received:
        signal.raise_signal(signal.SIGINT)
        assert received == [signal.SIGINT]
        with pytest.raises(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)


def test_nohup_is_respected():
    before = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    try:
        with signals.noting() as received:
            signal.raise_signal(signal.SIGHUP)
    finally:
        signal.signal(signal.SIGHUP, before)
    assert received == []


def test_windows_has_ctrl_break_in_place_of_a_hangup(monkeypatch):
    monkeypatch.delattr(signal, "SIGHUP")
    monkeypatch.setattr(signal, "SIGBREAK", signal.SIGWINCH, raising=False)  # harmless if missed
    with pytest.raises(signals.Stopped) as stop, signals.interrupting():
        signal.raise_signal(signal.SIGBREAK)
    assert stop.value.status == 128 + signal.SIGBREAK
