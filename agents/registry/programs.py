"""Agents that are named by a command line."""

import os
from functools import partial

from touchline.agents.programs.agent import Program
from touchline.agents.registry.kind import AgentKind, Factory
from touchline.envs.core.support.commands import Command, is_command


class ProgramCommand(AgentKind):
    forms = ("cmd:PROGRAM",)

    @staticmethod
    def claims(name: str) -> bool:
        return is_command(name)

    def command(self) -> Command:
        return Command.parse(self.name)

    def factory(self) -> Factory:
        return partial(Program, self.command())

    def files(self) -> list[str]:
        return [word for word in self.command().words if os.path.isfile(word)]

    def read_files(self) -> list[bytes]:
        """None is sent, since a program runs where it lies."""
        return []
