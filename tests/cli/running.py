"""Run the command as a user does, or in this process where that is enough."""

import os
import signal
import subprocess
import sys

from click.testing import CliRunner

from reelcut.cli.main import reelcut
from reelcut.cli.task import Job

COMMAND = [sys.executable, "-m", "reelcut"]


def spawn(*arguments, env=None, **options):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        capture_output=True,
        text=True,
        timeout=600,
        env={**os.environ, **(env or {})},
        **options,
    )


def call(*arguments):
    """The result has `output`, and the exit status as `return_value`. Errors are raised."""
    words = list(map(str, arguments))
    return CliRunner().invoke(reelcut, words, standalone_mode=False, catch_exceptions=False)


class FatalJob(Job):
    """Its process dies on bad.mp4. Workers must be able to import it."""

    def run(self, task):
        if task.source == "bad.mp4":
            os.kill(os.getpid(), signal.SIGKILL)
        return ""
