"""The report in a browser."""

import re
import shutil
from base64 import b64decode
from codecs import BOM_UTF8
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist

from analysis_lib.describe.names import state_codes
from analysis_lib.plots.colours import as_rgb, as_seen, ordered_palette, palette
from analysis_lib.report.blocks import Section, Tabulation
from analysis_lib.report.pages import report_page

from studies import run_in_process, write_study

pytestmark = pytest.mark.workflow


@pytest.mark.parametrize("width", [1280, 375])
def test_every_example_report_fits_and_shows_its_figures(example, open_report, width):
    for report in example[0].glob("*/report.html"):
        page = open_report(report, width)
        page.evaluate("document.querySelectorAll('details').forEach((d) => d.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") == width
        assert page.locator("section").first.get_attribute("id") == "conclusion"
        assert page.evaluate("[...document.images].every((image) => image.naturalWidth > 0)")
        assert not re.search(r"\b(nan|NaN|None|undefined)\b", page.inner_text("main"))
        files = set(re.findall(r"(?:figures|tables)/[\w.-]+\.(?:svg|csv)", page.content()))
        assert len(files) > 15
        assert all((report.parent / name).exists() for name in files)


def test_a_wide_table_is_printed_whole_within_the_margins(tmp_path, open_report):
    titles = [f"question_{n}" for n in range(30)]
    values = np.arange(1000, 1060).reshape(2, 30)
    table = Tabulation.of_matrix("wide", "", "group", (["first", "second"], titles), values)
    heading = dict.fromkeys(("title", "dataset", "description"), "")
    (report := tmp_path / "report.html").write_text(
        report_page([Section("wide", "", 0, [table])], heading), encoding="utf-8"
    )
    page = open_report(report, 673)  # A4 less its margins
    assert page.inner_text("main").count("1059.000") == 1
    page.emulate_media(media="print")
    assert page.inner_text("main").count("1059.000") == 1
    assert set(page.inner_text("main").split()) >= {*titles, *(f"{x:.3f}" for x in values.flat)}
    for part in page.locator("table:visible").all():
        assert part.bounding_box()["width"] <= 673
        assert "second" in part.inner_text()


def test_the_explorer_shows_any_solution(example, open_report):
    page = open_report(example[0] / "careers" / "report.html")
    page.click("nav >> text=Other solutions")
    assert "is the chosen" in page.inner_text(".standing")
    assert page.locator(".panel").count() == 5
    for menu, value in {"distance": "hamming", "algorithm": "ward", "k": "7"}.items():
        page.select_option(f"select[name={menu}]", value)
    assert page.locator(".panel canvas").count() == 7
    quality = pd.read_csv(example[0] / "careers" / "quality.csv", index_col=[0, 1, 2])
    assert f"{quality.ASWw['hamming', 'ward', 7]:.3f}" in page.inner_text(".indices")
    assert "agrees with the chosen solution" in page.inner_text(".standing")
    page.click(".back")
    assert page.locator(".panel").count() == 5


def test_a_copied_choose_line_gives_the_solution_that_was_shown(tmp_path, open_report):
    keys = {"distances": {"a: b": "hamming", "om": {"sweep": {"indel": [1, 1.5]}}}}
    study = write_study(tmp_path, **keys)
    page = open_report(run_in_process(study).folder / "report.html")
    page.click("nav >> text=Other solutions")
    wanted = {"distance": "om indel=1.5", "algorithm": "ward", "k": 3}
    for menu, value in wanted.items():
        page.select_option(f"select[name={menu}]", str(value))
    page.click(".copy")
    page.evaluate("document.body.append(document.createElement('textarea'))")
    page.focus("textarea")
    page.keyboard.press("ControlOrMeta+V")
    study.write_text(f"{study.read_text()}    {page.input_value('textarea')}\n")
    assert run_in_process(study).summary["chosen"] == wanted


def test_every_figure_and_table_downloads_from_the_one_file(example, tmp_path, open_report):
    folder = example[0] / "shoppers"
    page = open_report(Path(shutil.copy(folder / "report.html", tmp_path)))
    page.evaluate("document.querySelectorAll('details').forEach((d) => d.open = true)")
    links = page.eval_on_selector_all("a[download]", "all => all.map(a => [a.textContent, a.href])")
    for name, address in links:
        content = b64decode(address.partition(",")[2]).removeprefix(BOM_UTF8)
        assert content == (folder / name).read_bytes()
    files = {f"{x.parent.name}/{x.name}" for x in folder.glob("[ft]*/*")}
    left_out = files - {name for name, _ in links}
    assert all(len(pd.read_csv(folder / name)) >= 900 for name in left_out), "only lists of cases"
    for kind in ("svg", "csv"):
        with page.expect_download() as download:
            page.locator(f"a[download$='.{kind}']").first.click()
        original = next(folder.glob(f"*/{download.value.suggested_filename}"))
        assert download.value.path().read_bytes().removeprefix(BOM_UTF8) == original.read_bytes()


def test_on_a_phone_the_report_is_short_legible_and_its_contents_stay_in_reach(
    example, open_report
):
    for report in example[0].glob("*/report.html"):
        page = open_report(report, 375)
        assert page.evaluate("document.body.scrollHeight") < 12 * 700
        assert page.locator(".card").first.bounding_box()["y"] < 600
        page.click("nav >> text=Settings")
        assert page.locator("#table-settings").is_visible()
        assert page.locator("nav").bounding_box()["y"] == 0
        page.evaluate("document.querySelectorAll('details').forEach((d) => d.open = true)")
        for image in page.locator("img").all():
            svg = b64decode(image.get_attribute("src").partition(",")[2]).decode()
            points = float(re.search(r'width="([\d.]+)pt"', svg)[1])
            sizes = [float(x) for x in re.findall(r"font(?:-size)?: (?:\d+ )?([\d.]+)px", svg)]
            assert min(sizes) * image.bounding_box()["width"] / points >= 8.5


def test_users_text_stays_text(tmp_path, open_report):
    markup = "</script><img src=x onerror=alert(1)>"
    states = np.array([markup, "$x^$", "=1+1", "a\x02&b"])
    frame = pd.DataFrame(
        states[np.random.default_rng(1).integers(0, 4, (30, 4))], columns=list("abcd")
    )
    study = write_study(
        tmp_path, frame, columns=list("abcd"), title=markup, choose={"names": [markup, "=1+1"]}
    )
    results = run_in_process(study)
    page = open_report(results.folder / "report.html")
    assert page.inner_text("h1") == markup
    assert page.locator("img[src=x]").count() == 0
    assert page.evaluate("[...document.images].every((image) => image.naturalWidth > 0)")
    assert set(results.memberships.cluster_name) == {markup, "'=1+1"}


def test_twenty_states_stay_apart_for_every_kind_of_sight():
    # About 0.02 in Oklab is the least difference that the eye notices.
    assert min(pdist(sight).min() for sight in as_seen(palette([None] * 20))) > 0.05


@pytest.mark.parametrize("colours", [palette([None] * 20), ordered_palette([None] * 12)])
def test_no_two_states_are_both_near_black(colours):
    assert (as_rgb(colours) @ [0.299, 0.587, 0.114] < 75).sum() <= 1


def test_ordered_states_run_from_light_to_dark():
    assert (np.diff(as_seen(ordered_palette([None] * 7))[0, :, 0]) < -0.03).all()


def test_a_users_colour_is_kept_and_not_repeated():
    colours = palette([None, "#0072b2", None])
    assert colours[1] == "#0072b2"
    assert len(set(colours)) == 3


def test_codes_tell_states_apart():
    states = ["employment", "FE", "single", "sick leave", "0"]
    assert state_codes(states) == ["EM", "FE", "SIN", "SIC", "0"]
