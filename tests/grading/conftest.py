import textwrap

import pytest

from crossfoot.grading.sandbox import Limits
from crossfoot.grading.solution import Terms, check_solution


@pytest.fixture
def check(tmp_path):
    """Check a solution made of these files, whose names have _ for their dot."""

    def write_and_check(mapping=None, seconds=30, **files):
        folder = tmp_path / "solution"
        folder.mkdir(exist_ok=True)
        for name, text in files.items():
            imports = "import numpy as np\n" * name.endswith("_py")
            (folder / ".".join(name.rsplit("_", 1))).write_text(imports + textwrap.dedent(text))
        return check_solution(str(folder), Terms(mapping or {}, limits=Limits(seconds)))

    return write_and_check
