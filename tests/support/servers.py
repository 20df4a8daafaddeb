"""Real Postgres and Redis servers on loopback, each with its own port and data, for the length of a `with` block.

The programs come from PATH, or for Postgres from Debian's folders. Without them this raises `SkipTest`.
"""

import itertools
import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path
from unittest import SkipTest

import psycopg
import redis

from support import tools

_POSTGRES_ENVIRONMENT = {"PATH": os.defpath, "LC_ALL": "C", "TZ": "GMT"}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, what, seconds=60):
    """Poll until `condition()` gives something true, and return that."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited {seconds} s for {what}"
        time.sleep(0.02)
    return value


class _Server:
    """`stop` and `start` keep the port and the data, so that a test can take the server away for a while."""

    stop_signal = signal.SIGTERM

    def __enter__(self):
        # Root's own temporary folder may be closed to the user that Postgres runs as.
        self.folder = Path(tempfile.mkdtemp(prefix="wavemill-test-", dir="/tmp" if os.geteuid() == 0 else None))
        self.process = None
        try:
            self._prepare()
            # Another test may take the port between our choosing it and the server binding it.
            for retries_left in (2, 1, 0):
                self.port = free_port()
                try:
                    self.start()
                    return self
                except RuntimeError:
                    if not retries_left:
                        raise
        except BaseException:
            self.__exit__()
            raise

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        log = self.folder / "log"
        with log.open("wb") as output:
            self.process = self._spawn(stdin=subprocess.DEVNULL, stdout=output, stderr=output, cwd=self.folder)
        wait_until(lambda: self.process.poll() is not None or self._answers(), f"{type(self).__name__} to start")
        if self.process.poll() is not None:
            raise RuntimeError(f"{type(self).__name__} did not start:\n{log.read_text()}")

    def stop(self):
        if self.process:
            self.process.send_signal(self.stop_signal)
            self.process.wait(30)


class Redis(_Server):
    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def client(self):
        return redis.Redis.from_url(self.url, retry=None)

    def _prepare(self):
        self._program = tools.find("redis-server")

    def _spawn(self, **options):
        arguments = ["--bind", "127.0.0.1", "--port", str(self.port), "--save", "", "--appendonly", "no"]
        return subprocess.Popen([self._program, *arguments], env={**os.environ, "LC_ALL": "C"}, **options)

    def _answers(self):
        return "Ready to accept connections" in (self.folder / "log").read_text()


class Postgres(_Server):
    stop_signal = signal.SIGQUIT  # At once, as in a crash.

    def create_database(self):
        """The URL of a new, empty database."""
        name = f"test{next(self._numbers)}"
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def _url(self, database):
        return f"postgresql://wavemill:{self._password}@127.0.0.1:{self.port}/{database}"

    def _prepare(self):
        self._numbers = itertools.count()
        self._password = os.urandom(12).hex()
        password_file = self.folder / "password"
        password_file.write_text(self._password)
        if os.geteuid() == 0:
            user = pwd.getpwnam("nobody")
            for path in (self.folder, password_file):
                os.chown(path, user.pw_uid, user.pw_gid)
        self._launcher, self._programs = _find_postgres()
        arguments = ["-D", "data", "-U", "wavemill", "-A", "password", "--pwfile=password", "-E", "UTF8", "--no-sync"]
        command = [*self._launcher, self._programs / "initdb", *arguments]
        done = subprocess.run(command, cwd=self.folder, env=_POSTGRES_ENVIRONMENT, capture_output=True, text=True)
        assert done.returncode == 0, f"initdb failed:\n{done.stdout}{done.stderr}"

    def _spawn(self, **options):
        settings = ["listen_addresses=127.0.0.1", f"port={self.port}", "unix_socket_directories=", "fsync=off"]
        command = [*self._launcher, self._programs / "postgres", "-D", "data", *(f"--{item}" for item in settings)]
        return subprocess.Popen(command, env=_POSTGRES_ENVIRONMENT, **options)

    def _answers(self):
        return "ready to accept connections" in (self.folder / "log").read_text()


def _find_postgres():
    """The words to put before a Postgres command, and the folder of its programs."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: -float(path.parts[-3]))
    for initdb in filter(None, [shutil.which("initdb"), *debian]):
        for launcher in _launchers():
            if subprocess.run([*launcher, initdb, "--version"], capture_output=True, cwd="/").returncode == 0:
                return launcher, Path(initdb).resolve().parent
    raise SkipTest("there is no Postgres that can run, on PATH or under /usr/lib/postgresql")


def _launchers():
    """Postgres refuses to run as root, and conda's build cannot be moved out of a checkout that only root can enter.

    So root runs it as nobody, and only if that is not enough lets it keep root's access to files.
    """
    if os.geteuid() != 0:
        return [[]]
    user = pwd.getpwnam("nobody")
    as_nobody = [tools.find("setpriv"), f"--reuid={user.pw_uid}", f"--regid={user.pw_gid}", "--clear-groups"]
    file_access = ["--securebits=+no_setuid_fixup", "--inh-caps=+dac_override", "--ambient-caps=+dac_override"]
    return [as_nobody, as_nobody + file_access]
