import signal
import subprocess
import sys
import time

import pytest

from touchline.cli import signals
from touchline.cli.main import main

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


@pytest.fixture
def not_ignored():
    """The suite itself may run under `nohup`."""
    before = signal.signal(signal.SIGHUP, signal.SIG_DFL)
    yield
    signal.signal(signal.SIGHUP, before)


def stopping_agent(game, number):
    return lambda views: signal.raise_signal(number)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
@pytest.mark.parametrize("words", ["record --out a", "analyze --out .", "match --gif a"])
def test_a_command_that_is_told_to_end_leaves_no_draft(
    not_ignored, tmp_path, monkeypatch, words, number
):
    monkeypatch.chdir(tmp_path)
    agent = f"{__name__}:stopping_agent,number={number:d}"
    assert main([*words.split(), "card_battler", agent, "random"]) == 128 + number
    assert list(tmp_path.iterdir()) == []


def test_a_request_that_arrives_in_a_finalizer_is_not_lost():
    class Finalized:
        def __del__(self):
            signal.raise_signal(signal.SIGTERM)

    def work():
        Finalized()
        for _ in range(6000):
            time.sleep(0.01)

    with pytest.raises(signals.Stopped), signals.interrupting():
        work()
