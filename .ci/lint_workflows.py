"""Run actionlint from conda-forge on the project's GitHub workflows."""

import asyncio
import os
import subprocess
import sys
from pathlib import Path

import rattler

folder = Path(sys.prefix, "actionlint")


async def install() -> None:
    system = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], ["actionlint"], virtual_packages=system)
    await rattler.install(records, folder, show_progress=False)


if not (folder / "bin" / "actionlint").exists():
    asyncio.run(install())
# rattler's threads can crash the interpreter while it shuts down.
os._exit(subprocess.call([folder / "bin" / "actionlint", *Path(".github/workflows").glob("*.yml")]))
