"""The manual's examples run, its generated pages are current, and its links lead somewhere."""

import pkgutil
import re
import shlex
import shutil
import subprocess
from textwrap import dedent, indent

import pandas as pd
import pytest
import yaml

import analysis_lib as al
from analysis_lib import literature
from analysis_lib.python_reference import python_reference
from analysis_lib.settings.problems import Problems, StudyError
from analysis_lib.settings.study import Study, parse_study
from analysis_lib.study.config_reference import reference
from analysis_lib.study.planning.planner import read_study
from analysis_lib.study.yaml_file import read_yaml

from studies import ROOT, typologia

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
SAVED_AS = re.compile(r"# (\S+\.yaml)(, at the end)?\n")


def text_of(page):
    return (ROOT / "docs" / page).read_text(encoding="utf-8")


def blocks(page, language):
    return [code for written_in, code in FENCE.findall(text_of(page)) if written_in == language]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Work where the example's data are found, as after `typologia init`."""
    shutil.copytree(ROOT / "config/data", tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def python_pages():
    for page in PAGES:
        if code := "".join(blocks(page, "python")):
            opens_results = '"results' in code
            marks = [pytest.mark.workflow, pytest.mark.xdist_group("example")] * opens_results
            yield pytest.param(page, opens_results, id=page.name, marks=marks)


@pytest.mark.parametrize(("page", "opens_results"), list(python_pages()))
def test_the_python_examples_run(page, opens_results, folder, request, capsys):
    if opens_results:
        shutil.copytree(request.getfixturevalue("example")[0], folder / "results")
    variables = {}
    for number, code in enumerate(blocks(page, "python"), 1):
        exec(compile(code, f"{page.name}, example {number}", "exec"), variables)
    assert not re.search(r"\bnan\b", capsys.readouterr().out.lower())


def completions(text):
    """List the studies of which some YAML could be a part: at the top, or in a dataset."""
    keys = yaml.safe_load(text := dedent(SAVED_AS.sub("", text))).keys()
    if "datasets" in keys:
        return [text]
    top, text = (text, "") if keys <= Study.model_fields.keys() - {"title"} else ("", text)
    studies = []
    for kind in ("sequences", "table", "contingency", "distances"):
        for columns in ({"columns": "[a, b]"}, {}):
            needed = {"kind": kind, "path": "data.csv"} | columns
            added = "".join(f"{key}: {needed[key]}\n" for key in needed if key not in keys)
            studies.append(f"{top}datasets:\n  data:\n{indent(added + text, '    ')}")
    return studies


def refusal_of(text, folder):
    """Check a study with its data if they are the example's, and else against the model alone."""
    (path := folder / "study.yaml").write_text(text, encoding="utf-8")
    try:
        problems = Problems(path.name)
        study = parse_study(read_yaml(path, problems), problems)
        problems.raise_any()
        if all((folder / each.path).exists() for each in study.datasets.values()):
            read_study(path, {})
    except StudyError as refusal:
        return str(refusal)
    return None


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(text, id=f"{page.name}-{number}")
        for page in PAGES
        for number, text in enumerate(blocks(page, "yaml"), 1)
    ],
)
def test_the_example_configs_have_no_problem(text, folder):
    refusals = {}
    for study in completions(text):
        if not (refusal := refusal_of(study, folder)):
            return
        refusals[refusal] = None
    pytest.fail("\n".join(refusals))


@pytest.mark.parametrize("text", ["algoritms: [ward]", "limits: {memory: 1}", "k: {to: few}"])
def test_a_faulty_example_config_would_be_noticed(text, folder):
    assert all(refusal_of(each + "\n", folder) for each in completions(text))


@pytest.mark.workflow
@pytest.mark.parametrize("page", [x.name for x in PAGES if x.name.startswith("tutorial")])
def test_a_tutorial_does_what_it_says(page, tmp_path):
    """Run its commands and save its files, in order. In output, `...` stands for any words."""
    said = ""
    for language, code in FENCE.findall(text_of(page)):
        if language == "sh":
            for program, *words in map(shlex.split, code.splitlines()):
                assert program == "typologia"
                if "results/study.yaml" not in words:  # a whole run, which test_replication makes
                    said = typologia(*words, cwd=tmp_path)
        elif language == "yaml" and (saved := SAVED_AS.match(code)):
            with (tmp_path / saved[1]).open("a" if saved[2] else "w", encoding="utf-8") as file:
                file.write(code)
        elif language == "text":
            shown = (re.escape(" ".join(part.split())) for part in code.split("..."))
            assert re.search(".*".join(shown), " ".join(said.split())), said
        elif language == "r" and shutil.which("Rscript"):
            subprocess.run(["Rscript", "-e", code], cwd=tmp_path, check=True)
    for path in re.findall(r'[`"]((?:results|data|safe)/[^`"]+)', text_of(page)):
        assert (tmp_path / path).exists(), path
    if (assigned := tmp_path / "assigned.csv").exists():  # the study's own cases, by its medoids
        fitted = pd.read_csv(next(tmp_path.glob("results/*/memberships.csv")))
        are_back = pd.read_csv(assigned).cluster_name == fitted.cluster_name
        assert are_back[fitted.share_observed == 1].all()


def test_the_config_reference_is_current():
    assert text_of("config-reference.md") == reference()


def test_the_python_reference_is_current():
    assert text_of("python-reference.md") == python_reference()


def test_the_methods_list_the_works_that_they_cite_and_no_other():
    methods, _, listed = text_of("methods.md").partition("## References\n\n")
    assert listed == literature.bibliography()
    words = " ".join(methods.split())
    assert not [short for short in literature.REFERENCES if short not in words]
    for cited in re.findall(r"[^\s(]+ (?:19|20)\d\d\b", words):
        assert any(short.endswith(cited) for short in literature.REFERENCES), cited


def test_the_manual_names_only_what_the_library_has():
    named = {name for page in PAGES for name in re.findall(r"\bal\.(\w+)\b(?!\.\.)", text_of(page))}
    assert named <= set(al.__all__)


def test_the_functions_that_the_manual_names_by_module_are_there():
    packages = "|".join(x.name for x in pkgutil.iter_modules(al.__path__) if x.ispkg)
    paths = re.findall(rf"`((?:{packages})(?:\.\w+){{2,}})", "".join(map(text_of, PAGES)))
    assert paths
    assert all(callable(pkgutil.resolve_name(f"analysis_lib.{path}")) for path in paths)


def anchors_of(page):
    text = re.sub(r"\]\(.*?\)", "]", FENCE.sub("", text_of(page)))
    headings = re.findall(r"^#+ (.*)", text, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for file, anchor in re.findall(
        r"\]\((?!http)([^)#]*)#?([^)]*)\)", FENCE.sub("", text_of(page))
    ):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors_of(target), f"{file}#{anchor}"


def test_every_page_is_listed():
    assert not [page.name for page in PAGES[1:] if f"docs/{page.name}" not in text_of(PAGES[0])]


def test_the_citation_gives_the_current_version():
    citation = yaml.safe_load((ROOT / "CITATION.cff").read_text(encoding="utf-8"))
    assert f'\nversion = "{citation["version"]}"' in (ROOT / "pyproject.toml").read_text("utf-8")
