"""Verdicts against labelled solutions: python benchmarks/public_solutions.py LABELS FOLDER

LABELS is a JSON list of {"id", "functions": [{"name", "file", "verdict", "mistakes"}]}, and
FOLDER has a folder of that solution's files for each id.
"""

import json
import sys
from collections import Counter
from pathlib import Path

from crossfoot.grading.classroom import check_class
from crossfoot.grading.solution import Terms

labels = json.loads(Path(sys.argv[1]).read_text())
reports = check_class([str(Path(sys.argv[2], label["id"])) for label in labels], Terms())
counts = Counter()
for label, report in zip(labels, reports, strict=True):
    found = {(function.name, function.place.file): function for function in report.functions}
    for expected in label["functions"]:
        ours = found.pop((expected["name"], expected["file"]), None)
        verdict = (
            "out of date" if ours and ours.only_outdated else ours.verdict if ours else "missed"
        )
        counts[expected["verdict"], verdict] += 1
        if verdict != expected["verdict"] or verdict == "wrong":
            named = ours.pitfall_names if ours else []
            print(f"{label['id']} {expected['name']}: labelled {expected['verdict']}", end=" ")
            print(f"{expected['mistakes']}, found {verdict} {named}")
    for extra in found.values():
        print(f"{label['id']} {extra.name}: not labelled, found {extra.verdict}")
for (labelled, verdict), count in sorted(counts.items()):
    print(f"labelled {labelled}, found {verdict}: {count}")
