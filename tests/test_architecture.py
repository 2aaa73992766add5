"""Imports point one way, from later layers to earlier ones, and name the defining module."""

import ast

import pytest

from studies import ROOT

LAYERS = [
    "arrays",
    "errors",
    "literature",
    "locations",
    "digests",
    "publishing",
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
    "regression",
    "reuse",
    "plots",
    "settings",
    "reading",
    "kinds",
    "report",
    "pipeline",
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
# These two stand outside the layers, and reach every name by design.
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
            first_user = "study"  # whose files of work name their classes
        elif package in ("", "analysis_lib"):
            if not (package and is_from and LIBRARY.joinpath(*inner).with_suffix(".py").is_file()):
                yield f"imports {module}, and not from the module that defines the name"
                continue
            first_user = inner[0]
        else:
            first_user = FIRST_USERS.get(package, LAYERS[0])
        if LAYERS.index(first_user) > LAYERS.index(stage):
            yield f"imports {module}, which belongs to a later layer"


def test_every_import_points_to_an_earlier_layer():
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
        "def late():\n    from analysis_lib.settings.study import Study",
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
