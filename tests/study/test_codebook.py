"""Data keep their meaning from the file to the report and to new cases."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import rdata

import analysis_lib as al
from analysis_lib.data.codebook import Codebook, Variable
from analysis_lib.data.files.sheet import read_sheet

from studies import ROOT, checked, problems_of, write_config

SCALE = {1: "Never", 2: "Rarely", 3: "Sometimes", 4: "Often", 5: "Always"}
ITEMS = ["q1", "q2", "q3", "q4"]
QUESTIONS = dict(zip(ITEMS, ["I cook", "I eat out", "I read labels", "I haggle"], strict=True))
VALUES = dict.fromkeys(ITEMS, SCALE | {9: "Don't know"}) | {"sex": {1: "Woman", 2: "Man"}}
QUICK = {
    "kind": "table",
    "k": [3],
    "validation": False,
    "algorithms": ["ward"],
    "typing_tool": False,
}
BY_SEX = QUICK | {"k": [2], "algorithms": [{"method": "given", "column": "sex"}]}


def survey(n=120):
    random = np.random.default_rng(4)
    centres = np.array([[4.5, 1.5, 4, 2], [1.5, 4.5, 2, 4], [3, 3, 1, 1]])[
        random.integers(3, size=n)
    ]
    answers = np.rint(centres + random.normal(0, 0.9, (n, 4))).clip(1, 5).astype(int)
    answers[::15, 0] = 9
    frame = pd.DataFrame(answers, columns=ITEMS)
    return frame.assign(sex=np.arange(n) % 2 + 1, age=random.integers(18, 80, n))


def as_words(frame):
    return frame.assign(**{name: frame[name].map(labels) for name, labels in VALUES.items()})


def spss(path, frame=None, values=VALUES):
    pyreadstat.write_sav(
        survey() if frame is None else frame,
        str(path),
        column_labels=QUESTIONS | {"sex": "Sex"},
        variable_value_labels=values,
        missing_ranges={name: [9] for name in ITEMS},
    )
    return path


def read(tmp_path, frame=None, **keys):
    """Check a study of a CSV file, or else of the labelled survey."""
    path = spss(tmp_path / "a.sav") if frame is None else tmp_path / "a.csv"
    if frame is not None:
        frame.to_csv(path, index=False)
    return checked(write_config(tmp_path, data=QUICK | {"path": path.name} | keys))


def saved_in_every_format(folder):
    codes, words = survey(), as_words(survey())
    factors = words.astype({x: pd.CategoricalDtype(list(y.values())) for x, y in VALUES.items()})
    codes.to_csv(folder / "codes.csv", index=False)
    words.to_csv(folder / "words.csv", index=False)
    words.to_excel(folder / "a.xlsx", index=False)
    pyreadstat.write_dta(codes, str(folder / "a.dta"), variable_value_labels=VALUES)
    rdata.write_rds(folder / "a.rds", factors.astype({"age": float}))
    factors.to_parquet(folder / "a.parquet")
    spss(folder / "a.sav")
    return [*sorted(folder.iterdir()), factors]


@pytest.mark.parametrize(
    "keys",
    [
        {"categorical": [*ITEMS, "sex"], "algorithms": ["ward", "kmeans", "pam"], "k": [2, 3, 4]},
        {"categorical": [*ITEMS, "sex"], "distances": {"gower": {"method": "gower"}}},
        {
            "numeric": ITEMS,
            "categorical": "sex",
            "labels": {x: {"values": [*SCALE.values()]} for x in ITEMS},
        },
    ],
)
def test_the_format_changes_no_membership(tmp_path, keys):
    keys = (
        QUICK | {"columns": [*ITEMS, "sex", "age"], "missing": {"codes": [9, "Don't know"]}} | keys
    )
    first, *others = (al.run(each, **keys).memberships for each in saved_in_every_format(tmp_path))
    assert len(others) == 7 and first.cluster.nunique() > 1
    for other in others:
        assert other.cluster.equals(first.cluster)
        assert other.silhouette.to_numpy() == pytest.approx(first.silhouette.to_numpy(), abs=1e-9)


def test_the_order_of_levels_changes_no_order_of_cases():
    frame = as_words(survey())[[*ITEMS, "sex"]]  # as many women as men
    reversed_levels = {x: pd.CategoricalDtype(sorted(set(frame[x]))[::-1]) for x in frame}
    tables = [al.Table.from_frame(each) for each in (frame, frame.astype(reversed_levels))]
    assert tables[0].cases.of_row.tolist() == tables[1].cases.of_row.tolist()


def test_the_report_speaks_of_questions_and_answers(tmp_path):
    keys = {"columns": ITEMS, "numeric": ITEMS[:3], "covariates": ["sex"], "supplementary": ["age"]}
    results = al.run(spss(tmp_path / "a.sav"), **QUICK, **keys, labels={"age": "Age in years"})
    assert all(
        "“I " in each["name"] or "I haggle: " in each["name"]
        for each in results.summary["clusters"]
    )
    results.save(tmp_path / "out")
    files = {
        x.name: x.read_text(encoding="utf-8") for x in (tmp_path / "out").glob("*/*.[cs][sv][vg]")
    }
    assert [name for name, text in files.items() if "q1" in text] == ["columns.csv"]
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert all(x in page for x in ("from 1 (Never) to 5 (Always)", "Age in years", "Woman", "Sex"))
    assert results.table("variables-frequencies").category.tolist() == [*SCALE.values()]


def test_a_scale_is_read_as_its_codes_or_as_its_ranks(tmp_path):
    expected = survey()[ITEMS].replace(9, np.nan).to_numpy()
    np.testing.assert_array_equal(
        read(tmp_path, columns=ITEMS, numeric="all").dataset.data.numbers, expected
    )
    keys = {"columns": ITEMS, "numeric": ITEMS, "missing": {"codes": "Don't know"}}
    labels = {name: {"values": [*SCALE.values()]} for name in ITEMS}
    words = read(tmp_path, as_words(survey()), **keys, labels=labels)
    np.testing.assert_array_equal(words.dataset.data.numbers, expected)
    study = write_config(tmp_path, data=QUICK | keys | {"path": "a.csv"})
    assert "List them from the lowest" in problems_of(study)


def test_a_list_of_a_files_own_labels_reorders_them_and_relabels_none(tmp_path):
    labels = {"q1": {"values": [*SCALE.values()][::-1]}}
    data = read(tmp_path, columns=ITEMS, numeric=ITEMS, labels=labels).dataset.data
    np.testing.assert_array_equal(data.values_of("q1"), 6 - survey().q1.replace(9, np.nan))


def test_gower_ranks_labelled_answers_by_their_codes(tmp_path):
    keys = BY_SEX | {"columns": ITEMS, "distances": {"d": {"method": "gower", "ordinal": ITEMS}}}
    ranked = al.run(spss(tmp_path / "a.sav"), **keys).memberships
    by_codes = al.run(survey(), **keys, missing={"codes": 9}).memberships
    assert ranked.silhouette.to_numpy() == pytest.approx(by_codes.silhouette.to_numpy())


def test_centring_takes_each_rows_own_mean_and_straight_lines_are_counted(tmp_path):
    rows = [
        [1, 2, 4, 5],
        [2, 3, 5, None],
        [3, 3, 3, 3],
        [5, 5, 5, 5],
        [5, 1, 1, 1],
        [4, 4, None, 4],
    ]
    dataset = read(tmp_path, pd.DataFrame(rows, columns=ITEMS), columns=ITEMS, centre=True).dataset
    expected = [[-2, -1, 1, 2], [-4 / 3, -1 / 3, 5 / 3, np.nan], [0] * 4, [0] * 4, [3, -1, -1, -1]]
    np.testing.assert_allclose(dataset.data.numbers[:5], expected)
    assert any(note.startswith("2 of the 6 rows") for note in dataset.notes)


def test_codes_for_no_answer_apply_to_covariates_unless_they_have_their_own(tmp_path):
    frame = survey().assign(region=[1, 2, 9] * 40, rooms=[3, 9, 0] * 40)
    keys = {"missing": {"codes": 9}, "labels": {"rooms": {"missing": 0}}, "numeric": "rooms"}
    found = read(tmp_path, frame, columns=ITEMS, covariates=["region", "rooms"], **keys)
    region, rooms = found.attributes.covariates.values()
    assert region.levels == ("1", "2") and rooms.levels is None
    np.testing.assert_array_equal(rooms.values[:3], [3, 9, np.nan])
    assert any("region (40)" in note for note in found.dataset.notes)


MODES = ["bus;train", "train", "car; bus", "bus", None, "car"] * 20


def test_ticks_count_as_each_of_their_answers(tmp_path):
    frame = survey().assign(modes=MODES)
    by_hand = {
        f"modes [{x}]": [x in (cell or "") for cell in MODES] for x in ("bus", "car", "train")
    }
    results = al.run(frame, **QUICK, columns=["q2", "modes"])
    expected = al.run(frame.assign(**by_hand), **QUICK, columns=["q2", *by_hand]).memberships
    assert results.memberships.cluster.equals(expected.cluster)
    new = results.assign(
        pd.DataFrame({"q2": 3, "modes": ["train;bus", "bus;train", "bus;train;tram"]})
    )
    assert new.distance.nunique() == 1 and new.note.str.contains("unseen").tolist() == [0, 0, 1]

    counts = read(
        tmp_path, frame, kind="contingency", rows="sex", columns="modes", k=[2]
    ).dataset.data
    assert counts.to_frame().to_dict("list") == {
        "bus": [40, 20],
        "car": [20, 20],
        "train": [20, 20],
    }
    whole = read(tmp_path, frame, columns=["q2", "modes"], labels={"modes": {"separator": False}})
    assert whole.dataset.data.categorical == ("modes",)
    predictors = read(tmp_path, frame, columns=ITEMS, predictors="modes").variables.predictors
    assert [each.name for each in predictors] == [*by_hand]
    assert list(read(tmp_path, frame, columns=ITEMS, covariates="modes").attributes.covariates) == [
        *by_hand
    ]


@pytest.mark.parametrize("ids", [None, "id"])
def test_skipped_rows_keep_their_place_unless_rows_have_ids(ids):
    frame = survey().assign(id=[f"p{n // 2}" for n in range(120)]).rename(lambda n: f"r{n}")
    frame.loc["r3"] = None
    found = al.run(frame, **QUICK, columns=ITEMS, where={"sex": 2}, id=ids).memberships
    alone = al.run(frame[frame.sex == 2], **QUICK, columns=ITEMS).memberships
    assert found.cluster.dropna().equals(alone.cluster)
    if not ids:
        assert found.id.tolist() == [str(n + 1) for n in range(120)]
        assert found.note.iloc[1:4].tolist() == ["", "not kept by where", "without any value"]
    assert len(found) == (59 if ids else 120)


@pytest.mark.parametrize("numeric", [ITEMS, None])
def test_new_cases_may_come_as_codes_or_as_labels(tmp_path, numeric):
    al.run(spss(tmp_path / "a.sav"), **QUICK, columns=ITEMS, numeric=numeric).save(tmp_path / "out")
    assert json.loads((tmp_path / "out/typology.json").read_bytes())["format_version"] == 2
    assign = al.Typology.load(tmp_path / "out").assign
    expected = assign(tmp_path / "a.sav")
    assert (expected.note == "missing value").tolist() == (survey().q1 == 9).tolist()
    turned = survey().assign(**{x: survey()[x].replace({n: 6 - n for n in SCALE}) for x in ITEMS})
    recoded = spss(
        tmp_path / "b.sav", turned, {name: {6 - n: x for n, x in SCALE.items()} for name in ITEMS}
    )
    translated = spss(tmp_path / "c.sav", None, {x: dict(enumerate("VWXYZ", 1)) for x in ITEMS})
    for new in (survey(), as_words(survey()), recoded, translated):
        pd.testing.assert_frame_equal(assign(new), expected)
    assert "q2" in assign(survey().assign(q2=7)).note[1]
    with pytest.raises(al.InputError, match="does not match"):
        assign(survey() + 20)


@pytest.mark.parametrize("fitted_on", [survey, lambda: as_words(survey())])
def test_a_labelled_file_is_assigned_by_a_typology_of_plain_cells(tmp_path, fitted_on):
    keys = {"columns": ITEMS, "categorical": "all", "missing": {"codes": [9, "Don't know"]}}
    assign = al.run(fitted_on(), **QUICK, **keys).assign
    pd.testing.assert_frame_equal(assign(spss(tmp_path / "a.sav")), assign(fitted_on()))


def test_format_1_keeps_its_codes_for_no_answer_and_its_whole_cells(tmp_path):
    content = json.loads((Path(__file__).parents[1] / "reuse/format_1/rows.json").read_bytes())
    content["reading"]["missing"]["codes"] = ["-9"]
    name = content["reading"]["categories"][0]
    known = content["prototypes"]["levels"][name]
    known.append(";".join(known))
    (tmp_path / "typology.json").write_text(json.dumps(content))
    new = pd.DataFrame({name: [*known, "-9"]} | dict.fromkeys(content["reading"]["numbers"], 1.0))
    notes = al.Typology.load(tmp_path).assign(new).note.tolist()
    assert notes == [""] * len(known) + ["missing value"]


def test_format_1_reads_the_codes_of_numbers_whatever_their_labels(tmp_path):
    typology = al.Typology.load(path := Path(__file__).parents[1] / "reuse/format_1/rows.json")
    content = json.loads(path.read_bytes())
    numbers, levels = content["reading"]["numbers"], content["prototypes"]["levels"]
    new = pd.DataFrame(
        dict.fromkeys(numbers, (1.0, 2.0, 3.0)) | {name: x[0] for name, x in levels.items()}
    )
    labels = {name: {1: "10", 2: "20", 3: "70"} for name in numbers}
    pyreadstat.write_sav(new, str(tmp_path / "new.sav"), variable_value_labels=labels)
    pd.testing.assert_frame_equal(typology.assign(tmp_path / "new.sav"), typology.assign(new))


def test_titles_are_short_and_tell_columns_apart():
    stem = "How far do you agree with each of these statements? - "
    labels = {
        "a": f"{stem}I cook",
        "b": f"{stem}I haggle",
        "c": "C. Age (1=young)",
        "d": "Other",
        "e": "Other",
    }
    codebook = Codebook(
        {name: Variable(label) for name, label in (labels | {"f": "word " * 30}).items()}
    )
    titles = codebook.titles("abcdefg")
    assert [titles[x] for x in "abcdeg"] == [
        "I cook",
        "I haggle",
        "Age (1: young)",
        "Other (d)",
        "Other (e)",
        "g",
    ]
    assert titles["f"] == "word " * 8 + "word…"


def test_sequences_of_labelled_states_are_assigned_from_their_codes(tmp_path):
    keys = {"kind": "sequences", "columns": ITEMS, "k": [3], "validation": False}
    assign = al.run(spss(tmp_path / "a.sav"), **keys, typing_tool=False).assign
    expected = assign(tmp_path / "a.sav")
    assert expected.cluster.nunique() == 3
    for new in (survey(), as_words(survey())):
        pd.testing.assert_frame_equal(assign(new), expected)


def test_labels_that_are_other_codes_are_told_from_them_or_refused(tmp_path):
    frame, from_zero = survey().replace(9, 3), {n: str(n - 1) for n in SCALE}
    path = spss(tmp_path / "a.sav", frame, dict.fromkeys(ITEMS, from_zero))
    assign = al.run(path, **QUICK, columns=ITEMS).assign
    for new in (frame, frame - 1):
        pd.testing.assert_frame_equal(assign(new), assign(path))
    with pytest.raises(al.InputError, match="codes or labels"):
        assign(frame.clip(1, 4))


def test_an_ordered_factor_is_ranked_unless_it_is_listed_as_categorical():
    codes = survey().replace(9, 3)
    factors = as_words(codes).astype(
        dict.fromkeys(ITEMS, pd.CategoricalDtype(SCALE.values(), True))
    )
    keys = BY_SEX | {"columns": ITEMS, "distances": {"gower": {"method": "gower"}}}
    for more in ({}, {"categorical": ITEMS}):
        found, expected = (al.run(x, **keys, **more).quality.ASWw[0] for x in (factors, codes))
        assert found == pytest.approx(expected)


def traminer(tmp_path, **keys):
    path = f"{ROOT}/tests/data/saved_by_r/odd.RData#careers"
    keys = {"kind": "sequences", "path": path, "columns": read_sheet(path).stslist.columns} | keys
    return checked(write_config(tmp_path, data=keys | {"missing": {"gaps": "keep"}}))


def test_a_study_written_by_hand_takes_what_a_traminer_object_says(tmp_path):
    found = traminer(tmp_path)
    assert found.dataset.cases.row_weights.tolist() == pytest.approx([1.6, 0.4])
    styles = [(x["label"], x["colour"]) for x in found.settings.styles().values()]
    assert styles == [("At school", "#112233"), ("Busy", "#445566")]


def test_what_the_study_says_wins_over_a_traminer_object(tmp_path):
    found = traminer(tmp_path, weights=None, states={"B": "Working", "A": {"colour": "#000000"}})
    assert found.dataset.cases.row_weights.tolist() == [1, 1]
    styles = [(x["label"], x["colour"]) for x in found.settings.styles().values()]
    assert styles == [("Working", "#445566"), ("At school", "#000000")]


@pytest.mark.parametrize(
    ("values", "fault"), [(list("xyzx"), "categories"), ([1, None, 2, 3], "missing values")]
)
def test_without_axes_the_key_to_mend_is_factorial(tmp_path, values, fault):
    pd.DataFrame({"a": values, "b": [1, 2, 4, 8]}).to_csv(tmp_path / "a.csv", index=False)
    keys = {"kind": "table", "path": "a.csv", "columns": ["a", "b"], "factorial": False}
    said = problems_of(write_config(tmp_path, data=keys))
    assert "datasets.data.factorial\n" in said and f'there are {fault} in "a"' in said
    checked(write_config(tmp_path, data=keys | {"distances": {"gower": "gower"}}))
