"""Every example in the docs is run.

A block with a title is a file. Other Python blocks run as one script. In a shell block, each line
of crossfoot or pytest must end as its comment says, and a text block must be in their output.
"""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r'(?ms)^```(\w+)(?: title="(.+?)")?\n(.*?)^```$')
# Its lines are those of the samples, which the catalogue's own tests check.
GENERATED = ("pitfalls.md", "pitfalls-ex2.md")


@pytest.mark.parametrize(
    "page",
    [
        page
        for page in PAGES
        if page.name not in GENERATED and re.search("```(python|sh)", page.read_text())
    ],
    ids=lambda page: page.name,
)
def test_examples(page, tmp_path):
    shutil.copytree(ROOT / "fixtures", tmp_path / "fixtures")
    script, output, ran = "", "", 0

    def run(*arguments, status=0):
        result = subprocess.run(
            [sys.executable, *arguments], cwd=tmp_path, capture_output=True, text=True
        )
        assert result.returncode == status, result.stdout + result.stderr
        return result.stdout

    for language, title, code in BLOCK.findall(page.read_text()):
        if title:
            (tmp_path / title).write_text(code)
        elif language == "python":
            script += code
            output, ran = run("-c", script), ran + 1
        elif language == "sh":
            for line in re.findall(r"(?m)^(?:.* \.venv/bin/)?((?:crossfoot|pytest) .*)", code):
                words = [
                    str(found)
                    for word in shlex.split(line, comments=True)
                    for found in _expanded(word, tmp_path)
                ]
                status = re.search(r"# exit (\d)", line)
                output, ran = run("-m", *words, status=int(status[1]) if status else 0), ran + 1
        elif language == "text":
            for line in code.splitlines():
                assert " ".join(line.split()) in " ".join(output.split())
    assert ran


def _expanded(word, folder):
    return (
        [path.relative_to(folder) for path in sorted(folder.glob(word))] if "*" in word else [word]
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#]+)[^)]*\)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
