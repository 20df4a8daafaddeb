"""Shaders of any size, and a git repository to keep them in."""

import json
import subprocess
from functools import cache, partial
from unittest import mock

import pytest
from typer.main import get_command

import wavec
from tests.service.helpers import ADDITION, wavemill
from wavemill.cli import run_command
from wavemill.cli.commands import app

_COMMAND = cache(lambda: get_command(app))
_BODY = "%new = OpIAdd %uint %old %seven\n"


def chain(length):
    """Each value needs only the one before it."""
    steps = (f"%v{n + 1} = {'OpIMul' if n % 2 else 'OpBitwiseXor'} %uint %v{n} %old\n" for n in range(length))
    body = f"%v0 = OpIAdd %uint %old %seven\n{''.join(steps)}%new = OpIAdd %uint %v{length} %old\n"
    return wavec.assemble(ADDITION.decode().replace(_BODY, body))


def crowded(values):
    """That many values, different in each lane, are live at once."""
    text = ADDITION.decode().replace("OpLoad %uint %field", "OpAtomicIAdd %uint %field %one %zero %seven")
    text = text.replace("%seven =", "%one = OpConstant %uint 1\n%seven =")
    loads = (f"%a{n} = OpAtomicIAdd %uint %field %one %zero %seven\n" for n in range(values))
    sums = (f"%s{n + 1} = OpAtomicExchange %uint %field %one %zero %a{n}\n" for n in range(values))
    return wavec.assemble(text.replace(_BODY, "".join([*loads, *sums, _BODY])))


def git(*arguments):
    identity = "-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"
    return subprocess.run(["git", *identity, *arguments], check=True, capture_output=True, text=True).stdout.strip()


def commit(message="change"):
    git("add", "--all")
    git("commit", "--allow-empty", "--message", message)
    return git("rev-parse", "HEAD")


def gate(*arguments, status=0, command="gate"):
    return json.loads(wavemill(command, *arguments, "--json", status=status)[0])


def in_process(capsys, *arguments, status=0):
    """For a command that starts no worker. Returns standard output and standard error."""
    with pytest.raises(SystemExit) as ended, mock.patch("signal.signal"):
        run_command("wavemill", partial(_COMMAND(), [*map(str, arguments)]))
    output = capsys.readouterr()
    assert ended.value.code == status and "Traceback" not in output.err, output.err
    return output
