"""The manual's examples run, and its links lead somewhere."""

import re
import shutil

import pytest

from analysis_lib.study.config.reference import reference
from analysis_lib.study.planning.check import check_study

from studies import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(f"```{language}\n(.*?)```", text, re.DOTALL)


@pytest.mark.parametrize("code", examples("python.md", "python"), ids=["sequences", "tables"])
def test_the_python_examples_run(code, monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    exec(code, {})
    assert "nan" not in capsys.readouterr().out.lower()


@pytest.mark.parametrize("text", examples("config.md", "yaml"), ids=["sequences", "tables"])
def test_the_example_configs_have_no_problem(text, tmp_path):
    shutil.copytree(ROOT / "config/data", tmp_path / "data")
    (tmp_path / "study.yaml").write_text(text, encoding="utf-8")
    assert all(checked.pairs for checked in check_study(tmp_path / "study.yaml", {})[1].values())


def test_the_config_reference_is_current():
    assert (ROOT / "docs/config-reference.md").read_text(encoding="utf-8") == reference()


def test_every_link_leads_to_a_file_and_every_page_is_listed():
    for page in PAGES:
        for target in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
    readme = PAGES[0].read_text(encoding="utf-8")
    assert not [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme]
