import json
from types import SimpleNamespace

import pytest

from crossfoot.cli import main


@pytest.fixture
def diff(tmp_path, monkeypatch, capsys):
    """Run `crossfoot diff` in a project folder of its own, after writing `files` there."""
    project = tmp_path / "project"
    project.mkdir()
    monkeypatch.chdir(project)

    def run(files, *arguments):
        for name, content in files.items():
            (project / name).parent.mkdir(parents=True, exist_ok=True)
            (project / name).write_bytes(content.encode() if isinstance(content, str) else content)
        status = main(["diff", *map(str, arguments)])
        out, err = capsys.readouterr()
        data = json.loads(out) if "--json" in arguments and out else None
        return SimpleNamespace(status=status, text=" ".join((out + err).split()), data=data)

    return run
