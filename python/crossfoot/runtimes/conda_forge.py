"""Choose the packages of a private R from conda-forge, or from a mirror of it."""

import base64
import contextlib
import netrc
import tempfile
from pathlib import Path
from urllib.parse import unquote, urlsplit

import rattler
from rattler.exceptions import SolverError
from rattler.networking.middleware import AddHeadersMiddleware, MirrorMiddleware, RetryMiddleware

from crossfoot.core.errors import SetupError
from crossfoot.runtimes import package_advice
from crossfoot.runtimes.conda_config import CHANNEL, Mirror

PUBLIC_URL = rattler.Channel(CHANNEL).base_url


class CondaForge:
    """Only `client` knows a web mirror's URL, so that no record on disk holds its secrets."""

    def __init__(self, cache: Path, mirror: Mirror | None) -> None:
        self._cache, self._mirror = cache, mirror
        self.url = PUBLIC_URL
        self.client: rattler.Client | None = None
        if mirror and mirror.url.startswith("file:"):
            self.url = f"{mirror.url}/"
        elif mirror:
            self.client = _mirror_client(mirror.url)

    async def choose(self, version: str, packages: list[str]) -> list[rattler.RepoDataRecord]:
        # rattler notes in its index where that came from, so a mirror's is not kept.
        with tempfile.TemporaryDirectory() as passing:
            gateway = rattler.Gateway(
                cache_dir=Path(passing) if self._mirror else self._cache / "downloads" / "index",
                # Many mirrors copy the list of shards without the shards.
                default_config=rattler.SourceConfig(sharded_enabled=not self._mirror),
                client=self.client,
            )
            names = await gateway.names(
                [self.url], [rattler.Subdir.current(), "noarch"], channel_relations="disabled"
            )
            package_advice.remember(self._cache, [name.normalized for name in names])
            if records := await self._solve(gateway, version, packages):
                return records
            if not await self._solve(gateway, version, []):
                raise SetupError(
                    f"conda-forge has no R {version} with MASS and rpy2 for this system. Check "
                    "CROSSFOOT_R, and r under [tool.crossfoot] in pyproject.toml."
                )
            lacking = [name for name in packages if not await self._solve(gateway, version, [name])]
            raise SetupError(package_advice.cannot_install(lacking, packages, version, self._cache))

    async def _solve(
        self, gateway: rattler.Gateway, version: str, packages: list[str]
    ) -> list[rattler.RepoDataRecord]:
        """Empty if there is no solution."""
        specs = [f"r-base={version}", "r-mass", "rpy2>=3.5.11", "python=3.12"]
        try:
            return await rattler.solve(
                [self.url],
                specs + [package_advice.conda_name(name) for name in packages],
                gateway=gateway,
                virtual_packages=rattler.VirtualPackage.detect(),
                # An index can ask for other channels to be added.
                channel_relations="disabled",
            )
        except SolverError:
            return []


def _mirror_client(url: str) -> rattler.Client:
    parts = urlsplit(url)
    login = _login(url)
    headers = {"Authorization": f"Basic {base64.b64encode(login.encode()).decode()}"}
    address = parts._replace(netloc=parts.netloc.rpartition("@")[2], path=f"{parts.path}/")
    return rattler.Client(
        [
            RetryMiddleware(2),
            MirrorMiddleware({PUBLIC_URL: [address.geturl()]}),
            AddHeadersMiddleware(
                lambda host, _: headers if login and host.strip("[]") == parts.hostname else None
            ),
        ]
    )


def _login(url: str) -> str:
    """The "user:password" in the URL or else, as in conda, in ~/.netrc. Empty if there is none."""
    parts = urlsplit(url)
    if parts.username is not None:
        return unquote(f"{parts.username}:{parts.password or ''}")
    with contextlib.suppress(OSError, ValueError, netrc.NetrcParseError):
        if found := netrc.netrc().authenticators(parts.hostname or ""):
            return f"{found[0]}:{found[2]}"
    return ""
