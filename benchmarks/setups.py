"""The two ways to run a studio, for the benchmarks that try both."""

from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from tests.servers import Servers
from tests.studio import Studio, Workers

SETUPS = ("sqlite", "servers")


class Setup(NamedTuple):
    webs: list[Studio]
    crews: list[Workers]  # none where the web server runs its own
    servers: Servers | None


@contextmanager
def running(name: str, folder: Path, crews: int = 1):
    """With "servers": two web servers and some machines of workers, sharing PostgreSQL, Redis and S3, and no disk."""
    with ExitStack() as stack:
        if name == "sqlite":
            setup = Setup([Studio(folder / "studio")], [], None)
        else:
            servers = stack.enter_context(Servers(folder))
            variables = servers.new_studio()
            setup = Setup(
                [Studio(folder / f"web{n}", servers=variables, options=["--no-workers"]) for n in range(2)],
                [Workers(folder / f"crew{n}", ["cpu", "gpu"][: 2 - bool(n)], servers=variables) for n in range(crews)],
                servers,
            )
        for machine in (*setup.webs, *setup.crews):
            stack.enter_context(machine)
        yield setup
