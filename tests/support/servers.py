"""Real Postgres and Redis servers on loopback, each with its own port and data, for the length of a `with` block.

The programs come from PATH, or for Postgres from Debian's folders. Without them this raises `SkipTest`.
"""

import itertools
import os
import pwd
import re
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
        self._programs = _postgres_programs()
        self._options = {"env": {"PATH": os.defpath, "LC_ALL": "C", "TZ": "UTC0"}}
        password_file = self.folder / "password"
        password_file.write_text(self._password)
        if os.geteuid() == 0:  # Postgres refuses to run as root.
            user = pwd.getpwnam("nobody")
            self._options |= {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}
            for path in (self.folder, password_file):
                os.chown(path, user.pw_uid, user.pw_gid)
            if subprocess.run(["test", "-x", self._programs / "initdb"], **self._options).returncode:
                self._programs = _copy_installation(self._programs, self.folder / "installation")
        arguments = ["-D", "data", "-U", "wavemill", "-A", "password", "--pwfile=password", "-E", "UTF8", "--no-sync"]
        done = subprocess.run(
            [self._programs / "initdb", *arguments], cwd=self.folder, capture_output=True, text=True, **self._options
        )
        assert done.returncode == 0, f"initdb failed:\n{done.stdout}{done.stderr}"

    def _spawn(self, **options):
        settings = ["listen_addresses=127.0.0.1", f"port={self.port}", "unix_socket_directories=", "fsync=off"]
        arguments = [f"--{setting}" for setting in settings]
        return subprocess.Popen([self._programs / "postgres", "-D", "data", *arguments], **self._options, **options)

    def _answers(self):
        return "ready to accept connections" in (self.folder / "log").read_text()


def _postgres_programs():
    if initdb := shutil.which("initdb"):
        return Path(initdb).resolve().parent
    if found := list(Path("/usr/lib/postgresql").glob("*/bin/initdb")):
        return max(found, key=lambda path: float(path.parts[-3])).parent
    raise SkipTest("Postgres is not installed: initdb is neither on PATH nor under /usr/lib/postgresql")


def _copy_installation(programs, destination):
    """Copy what the server needs out of a folder that only root can enter. It finds its files relative to itself."""

    def output(*command):
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    prefix = programs.parent
    share, modules = map(Path, output(programs / "pg_config", "--sharedir", "--pkglibdir").splitlines())
    files = {programs / "initdb", programs / "postgres", modules / "plpgsql.so", modules / "dict_snowball.so"}
    libraries = re.findall(r"=> (/.*) \(0x", output("ldd", *files))
    files.update(Path(os.path.normpath(library)) for library in libraries)
    files.update(share.glob("*"), share.glob("timezone*/**/*"), share.glob("tsearch_data/*"))
    files.update(share.glob("extension/plpgsql*"))
    for file in files:
        if file.is_file() and file.is_relative_to(prefix):
            copy = destination / file.relative_to(prefix)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
    for path in (destination, *destination.rglob("*")):
        path.chmod(0o755)
    return destination / programs.name
