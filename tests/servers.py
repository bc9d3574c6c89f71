"""Real PostgreSQL, Redis and S3 (Garage) servers on loopback. The benchmarks use these too.

`python -m tests.servers pytest tests/tagging` runs a command with a studio's variables pointing at them.
"""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from itertools import count
from pathlib import Path

import psycopg

from tests.studio import wait_until

KEY, SECRET = "GK" + "0" * 24, "1" * 64
GARAGE = """
metadata_dir = "{folder}/meta"
data_dir = "{folder}/data"
db_engine = "sqlite"
replication_factor = 1
compression_level = "none"
rpc_bind_addr = "127.0.0.1:{rpc}"
rpc_public_addr = "127.0.0.1:{rpc}"
rpc_secret = "{secret}"
[s3_api]
s3_region = "studio"
api_bind_addr = "127.0.0.1:{port}"
"""


def find_program(name):
    # Debian keeps PostgreSQL's programs off the PATH.
    folders = [os.environ["PATH"], *map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True))]
    if path := shutil.which(name, path=os.pathsep.join(folders)):
        return path
    raise RuntimeError(f"The services need {name} on the PATH. See docs/architecture.md.")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Server:
    def __init__(self, folder, port, command, **how):
        self.port, self._log, self._command, self._how = port, folder.with_suffix(".log"), command, how
        self.start()

    def start(self):
        with self._log.open("a") as log:
            self.process = subprocess.Popen(self._command, stdout=log, stderr=log, cwd=self._log.parent, **self._how)
        wait_until(self._is_listening, f"{self._command[0]} to start")

    def _is_listening(self):
        if self.process.poll() is not None:
            raise RuntimeError(f"{self._command[0]} did not start:\n{self._log.read_text()}")
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def stop(self, signal=9):
        self.process.send_signal(signal)
        self.process.wait()


class Servers:
    def __init__(self, within=None):
        self._within, self._stack, self._numbers = within, ExitStack(), count(1)

    def __enter__(self):
        with self._stack as stack:
            self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=self._within)))
            self.folder.chmod(0o755)
            self.postgres = self._start_postgres(self.folder / "postgres")
            stack.callback(self.postgres.stop, 3)  # SIGQUIT, which also ends its children.
            port, redis = free_port(), find_program("redis-server")
            self.redis = Server(
                self.folder / "redis", port, [redis, "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
            )
            stack.callback(self.redis.stop)
            self._start_garage(self.folder / "garage", stack)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._stack.close()

    def _start_postgres(self, folder):
        folder.mkdir(0o700)
        how = {}
        if hasattr(os, "geteuid") and os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            shutil.chown(folder, "nobody")
            how = {"user": "nobody"}
        initdb = [find_program("initdb"), "--no-sync", "-U", "studio", "-A", "trust", "-E", "UTF8", "--locale=C.UTF-8"]
        subprocess.run([*initdb, folder], check=True, capture_output=True, cwd=self.folder, **how)
        port = free_port()
        command = [find_program("postgres"), "-D", folder, "-h", "127.0.0.1", "-p", str(port), "-k", ""]
        return Server(folder, port, command, **how)

    def _start_garage(self, folder, stack):
        port, settings = free_port(), folder.with_suffix(".toml")
        settings.write_text(GARAGE.format(folder=folder.as_posix(), rpc=free_port(), port=port, secret="2" * 64))
        command = [find_program("garage"), "-c", settings]
        self.garage = Server(folder, port, [*command, "server"], env=os.environ | {"RUST_LOG": "error"})
        stack.callback(self.garage.stop)

        def garage(line):
            return subprocess.run([*command, *line.split()], check=True, capture_output=True, text=True).stdout

        garage(f"layout assign -z here -c 10G {garage('node id -q').partition('@')[0]}")
        garage("layout apply --version 1")
        garage("bucket create studio")
        garage(f"key import --yes {KEY} {SECRET}")
        garage(f"bucket allow --read --write studio --key {KEY}")

    def new_studio(self):
        """The variables for an empty studio of its own."""
        number, server = next(self._numbers), f"postgresql://studio@127.0.0.1:{self.postgres.port}"

        def create():
            try:
                with psycopg.connect(f"{server}/postgres", autocommit=True) as database:
                    return database.execute(f"CREATE DATABASE studio{number}") is not None
            except psycopg.OperationalError:
                return False

        wait_until(create, "PostgreSQL to be ready")
        return {
            "ANIMESTUDIO_DATABASE_URL": f"{server}/studio{number}",
            "ANIMESTUDIO_REDIS_URL": f"redis://127.0.0.1:{self.redis.port}/{number}",
            "ANIMESTUDIO_S3_URL": f"s3://studio/{number}",
            "ANIMESTUDIO_SECRET_KEY": secrets.token_urlsafe(50),
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.garage.port}",
            "AWS_DEFAULT_REGION": "studio",
            "AWS_ACCESS_KEY_ID": KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET,
            "AWS_EC2_METADATA_DISABLED": "true",
            "NO_PROXY": "127.0.0.1",
        }


if __name__ == "__main__":
    with Servers() as servers:
        code = subprocess.call([sys.executable, "-m", *sys.argv[1:]], env=os.environ | servers.new_studio())
    sys.exit(code)
