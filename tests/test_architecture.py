"""Imports point one way, up the road, and in the one form that the digests of jobs follow."""

import ast

import pytest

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
# The first stage that may use each library. In `reuse`, pydantic checks the stored format.
FIRST_USERS = {
    "pydantic": "reuse",
    "matplotlib": "plots",
    "jinja2": "report",
    "snakemake": "study",
    "yaml": "study",
    "rich": "study",
}
LIBRARY = ROOT / "analysis_lib"
# These two stand outside the road, and reach every name by design.
OVERVIEWS = {LIBRARY / "__init__.py", LIBRARY / "python_reference.py"}


def imports_in(source):
    """Yield the module that each import names, and whether it does so as `from MODULE import`."""
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Import(names=names):
                yield from ((each.name, False) for each in names)
            case ast.ImportFrom(module=module, level=level):
                yield "." * level + (module or ""), True
            case ast.Call(func=called) if ast.unparse(called).endswith(
                ("import_module", "__import__")
            ):
                yield "(by name)", False


def faults_in(source, stage):
    for module, is_from in imports_in(source):
        package, *inner = module.split(".")
        if module == "(by name)":
            first_user = "study"  # which finds each kind's modules so, and lists them for digests
        elif package in ("", "analysis_lib"):
            if not (package and is_from and LIBRARY.joinpath(*inner).with_suffix(".py").is_file()):
                yield f"imports {module}, and not from the module that defines the name"
                continue
            first_user = inner[0]
        else:
            first_user = FIRST_USERS.get(package, ROAD[0])
        if ROAD.index(first_user) > ROAD.index(stage):
            yield f"imports {module}, which belongs further down the road"


def test_every_import_keeps_to_the_road():
    stages = {
        path: path.relative_to(LIBRARY).parts[0].removesuffix(".py")
        for path in sorted(set(LIBRARY.rglob("*.py")) - OVERVIEWS)
    }
    stages |= dict.fromkeys((ROOT / "workflow/scripts").glob("*.py"), "study")
    assert not [
        f"{path.relative_to(ROOT)} {fault}"
        for path, stage in stages.items()
        for fault in faults_in(path.read_text(encoding="utf-8"), stage)
    ]


@pytest.mark.parametrize(
    "source",
    [
        "from analysis_lib.plots.canvas import Canvas",
        "def late():\n    from analysis_lib.study.config.study import Study",
        "import analysis_lib.errors",
        "import analysis_lib as al",
        "from analysis_lib import errors",
        "from analysis_lib.data import cases",
        "from . import pam",
        "from ..plots.canvas import Canvas",
        "importlib.import_module('analysis_lib.plots.canvas')",
        "import os, matplotlib.pyplot as plt",
        "from pydantic import BaseModel",
        "from snakemake.io import expand",
    ],
)
def test_a_stray_import_in_numerical_code_would_be_noticed(source):
    assert list(faults_in(source, "validation"))
