"""Imports point one way, up the road."""

import re

from studies import ROOT

ROAD = [
    "arrays",
    "errors",
    "locations",
    "printing",
    "compute",
    "data",
    "sampling",
    "factorial",
    "distances",
    "clustering",
    "criteria",
    "describe",
    "association",
    "validation",
    "reuse",
    "plots",
    "report",
    "study",
]


def test_no_module_imports_from_further_down_the_road():
    wrong = []
    for path in (ROOT / "analysis_lib").glob("*/**/*.py"):
        home = path.relative_to(ROOT).parts[1]
        for stage in re.findall(r"from analysis_lib\.(\w+)", path.read_text(encoding="utf-8")):
            if ROAD.index(stage) > ROAD.index(home):
                wrong.append(f"{path.relative_to(ROOT)} imports {stage}")
    assert not wrong
