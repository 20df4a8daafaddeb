"""Shaders of any size, and a git repository to keep them in."""

import json
import subprocess

import wavec
from tests.service.helpers import ADDITION, wavemill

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
