"""Carry out a Dockerfile without Docker: each stage is a copy of a minimal Debian, and each RUN a chroot into it."""

import os
import shlex
import shutil
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from support import tools

ROOT = Path(__file__).parents[2]


def instructions():
    lines = (ROOT / "deploy/Dockerfile").read_text().replace("\\\n", "").splitlines()
    return [tuple(line.split(maxsplit=1)) for line in lines if line and not line.startswith("#")]


@dataclass
class Stage:
    root: Path
    env: dict = field(default_factory=lambda: {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"})
    folder: str = "/"
    user: str = "0:0"

    def command(self, *words, **env):
        """What starts `words` as a container would."""
        uid, gid = self.user.split(":")
        place = [f"--root={self.root}", f"--wd={self.folder}", f"--setuid={uid}", f"--setgid={gid}"]
        settings = [f"{name}={value}" for name, value in (self.env | env).items()]
        return ["unshare", "--pid", "--kill-child", "--mount-proc", *place, "/usr/bin/env", "-i", *settings, *words]

    def run(self, *words, **env):
        done = subprocess.run(self.command(*words, **env), capture_output=True, text=True)
        assert done.returncode == 0, f"{words}\n{done.stdout[-3000:]}{done.stderr[-3000:]}"
        return done.stdout

    def path(self, name):
        return self.root / os.path.join(self.folder, name).lstrip("/")


def build(folder):
    """The last stage."""
    base = _minimal_debian(folder / "base")
    stages = {}
    for keyword, rest in instructions():
        words = shlex.split(rest)
        if keyword == "FROM":
            assert words[0] == "debian:12-slim"
            stage = stages[words[-1]] = Stage(folder / f"stage{len(stages)}")
            subprocess.run(["cp", "--archive", base, stage.root], check=True)
        elif keyword == "RUN":
            stage.run("sh", "-c", rest, PIP_CERT="/etc/host-certificates")
        elif keyword == "COPY":
            origin = stages[words.pop(0).removeprefix("--from=")].root if words[0].startswith("--from=") else ROOT
            sources = [origin / word.lstrip("/") for word in words[:-1]]
            subprocess.run(["cp", "--archive", *sources, stage.path(words[-1])], check=True)
        elif keyword == "WORKDIR":
            stage.path(rest).mkdir(exist_ok=True)
            stage.folder = rest
        elif keyword == "ENV":
            stage.env |= dict(word.split("=", 1) for word in words)
        elif keyword == "USER":
            stage.user = rest
        else:
            assert keyword in ("EXPOSE", "CMD"), keyword
    return stage


def _minimal_debian(root):
    subprocess.run([tools.find("debootstrap"), "--variant=minbase", "bookworm", root], check=True, capture_output=True)
    # A container reaches the network as its host does.
    shutil.copy("/etc/hosts", root / "etc/hosts")
    shutil.copy("/etc/ssl/certs/ca-certificates.crt", root / "etc/host-certificates")
    (root / "dev/shm").chmod(0o1777)
    return root
