"""The names of clusters, wherever they appear; and the paragraph of methods."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text

import analysis_lib as al
from analysis_lib.describe.pathways import pathway_names
from analysis_lib.describe.profile_names import in_prose
from analysis_lib.describe.traits import TableTraits
from analysis_lib.report.blocks import Figure, Tabulation, walk
from analysis_lib.report.methods import methods_section

from studies import careers

PLAIN = {"k": 2, "validation": False, "algorithms": "ward"}


def paths(*spelt):
    return np.array([np.eye(3)[list(map(int, path))] for path in spelt]), ["school", "work", "home"]


def test_default_names_say_the_commonest_states_in_order():
    names = pathway_names([paths("001111111111", "000000011111", "222222222221", "000011112222")])
    assert names == [
        "School, then work (early)",
        "School, then work (late)",
        "Home",
        "School, work, then home",
    ]
    assert pathway_names([paths("0011", "0000"), paths("1122", "2211")]) == [
        "Work; home",
        "School; work",
    ]
    assert pathway_names([(np.full((1, 4, 3), [4, 3, 3.5]), paths("0")[1])]) == [
        "Mixed: school and home"
    ]


def test_clusters_that_end_alike_are_told_apart_by_their_route_before_their_timing():
    assert pathway_names([paths("0011", "2221"), paths("1122", "1122")]) == [
        "School, then work; home",
        "Home, then work; home",
    ]


def shoppers(savers, spenders):
    spend = np.r_[np.arange(savers) % 5, 100 + np.arange(spenders) % 5]
    return pd.DataFrame({"spend": spend, "shop": np.where(spend < 50, "market", "mall")})


@pytest.mark.parametrize(
    "anchor", [{"least": "spend"}, {"most": {"shop": "market"}}, {"case": 1}], ids=str
)
def test_a_tied_name_stays_with_its_cluster_when_sizes_cross(anchor):
    for sizes in (21, 20), (20, 21):
        keys = {
            "kind": "table",
            "columns": ["spend", "shop"],
            "choose": {"names": {"Savers": anchor}},
        }
        found = al.run(frame := shoppers(*sizes), **keys, **PLAIN).memberships.cluster_name
        assert ((found == "Savers") == (frame.spend < 50)).all()


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ({"A": {"most": "spent"}}, 'names.A.most\n.*Did you mean "spend"'),
        ({"A": {"case": 99}}, 'has the id "99"'),
        ({"A": {"most": "spend", "case": 1}}, "Tie a name to one thing"),
        ({"A": {"least": "spend"}, "B": {"case": 1}}, "both tied to cluster"),
    ],
)
def test_a_name_that_cannot_be_tied_is_explained(names, expected):
    with pytest.raises(al.InputError, match=expected):
        al.run(shoppers(9, 8), kind="table", columns="spend", choose={"names": names}, **PLAIN)


def test_whatever_shows_the_clusters_shows_their_names():
    keys = {"kind": "sequences", "columns": {"from": "m1", "to": "m24"}, "covariates": "sex"}
    results = al.run(careers(60), **keys, choose={"names": ["Alpha", "Beta"]}, **PLAIN)
    blocks = {
        x.name: x
        for part in results._drawn
        for x in walk(part)
        if isinstance(x, Figure | Tabulation)
    }
    texts = {name: x.svg if isinstance(x, Figure) else repr(x) for name, x in blocks.items()}
    for name in ("distance-map", "dendrogram", "silhouettes", "mean-times", "state-distributions"):
        assert "Alpha" in texts[name] and "Beta" in texts[name], name
    assert not [name for name, text in texts.items() if "Cluster 1" in text or "cluster 1" in text]


def test_a_yes_no_question_is_always_shown_by_its_yes():
    frame = pd.DataFrame({"car": ["No"] * 9 + ["Yes"] * 2 + ["No"]})
    traits = TableTraits(al.Table.from_frame(frame), ["car"]).of(np.repeat([0, 1], [8, 4]), 2)
    shown = [*traits.strongest(0, 3), *traits.strongest(1, 3), *traits.most_varied(3)]
    assert [traits.each[at].name for at in shown] == ["car: Yes"] * 3


def careers_study():
    frame = careers(40).astype({"m1": object, "m9": object, "m24": object})
    frame.loc[3, "m1"] = frame.loc[5, "m9"] = frame.loc[7, "m24"] = None
    return frame, {"kind": "sequences", "columns": {"from": "m1", "to": "m24"}}


def table_study():
    random = np.random.default_rng(1)
    frame = pd.DataFrame(random.lognormal(size=(40, 3)), columns=list("xyz"))
    frame["a"], frame["b"] = random.choice(list("pqr"), (2, 40))
    frame.loc[0, ["x", "a"]] = np.nan
    return frame, {"kind": "table", "columns": list("xyz")}


def paragraph(frame, keys):
    results = al.run(frame, **PLAIN | keys)
    findings, settings, sweep = results._findings, results._checked.settings, results._checked.sweep
    return methods_section(findings, settings, sweep).blocks[1].text


HALVES = {"early": {"columns": ["m2", "m3"]}, "late": {"columns": ["m20", "m21"]}}


@pytest.mark.parametrize(
    ("study", "keys", "words"),
    [
        (careers_study, {"columns": None, "channels": HALVES}, "channels “early” and “late”"),
        (careers_study, {"columns": {"from": "m2", "to": "m13"}}, "to m13"),
        (careers_study, {"missing": {"gaps": "keep"}}, "and between states counted as a state"),
        (careers_study, {"missing": {"right": "delete"}}, "after the last was deleted"),
        (careers_study, {"missing": {"least_observed": 0.5}}, "less than 50%"),
        (careers_study, {"missing": {"codes": "training"}}, "“training” for no state"),
        (careers_study, {"recode": {"training": "school"}}, "“training” as “school”"),
        (careers_study, {"ordered": True}, "ranked"),
        (careers_study, {"weights": "weight"}, "sampling weights"),
        (careers_study, {"where": {"sex": careers(1).sex[0]}}, "Only the rows"),
        (careers_study, {"distances": {"d": {"norm": "maxlength"}}}, "norm maxlength"),
        (careers_study, {"algorithms": "ward_pam"}, "(Ward 1963), improved by"),
        (careers_study, {"algorithms": {"method": "flexible", "beta": -0.5}}, "beta -0.5"),
        (table_study, {"factorial": {"standardise": False}}, "not standardised"),
        (table_study, {"factorial": {"axes": 1}}, "first 1 ax"),
        (table_study, {"missing": {"rows": "drop"}}, "were left out"),
        (table_study, {"transform": {"y": "log"}}, "“y” was transformed (log)"),
        (table_study, {"columns": ["a", "b"], "factorial": {"missing": "category"}}, "a category"),
        (table_study, {"columns": ["a", "b"], "factorial": {"rare": 0.1}}, "under 10%"),
        (table_study, {"supplementary_rows": [3]}, "1 row out of the fit"),
    ],
    ids=lambda x: x if isinstance(x, str) else "",
)
def test_each_setting_that_shapes_the_result_changes_the_methods(study, keys, words):
    frame, usual = study()
    changed = {key: value for key, value in (usual | keys).items() if value is not None}
    assert words in paragraph(frame, changed)
    assert words not in paragraph(frame, usual)


def test_the_methods_state_the_defaults_too():
    for words in ("imputed once", "Ward’s hierarchical method", "from m1 to m24"):
        assert words in paragraph(*careers_study())
    for words in ("were standardised", "imputed by the mean"):
        assert words in paragraph(*table_study())


def test_names_stay_readable_where_labels_hold_commas_and_full_stops():
    labels = ["single", "married, one child", "single, one child"]
    assert pathway_names([(paths("0011")[0], labels)]) == ["Single; then married, one child"]
    assert list(map(in_prose, ["Waste my time.", "Born in the U.S."])) == [
        "“Waste my time”",
        "“Born in the U.S.”",
    ]


def test_a_long_name_is_whole_in_the_figures_of_a_paper_and_a_group_is_no_cluster():
    names = ["Unmarried parenthood and childless marriage", "Others"]
    frame = careers().assign(east=np.arange(90) % 2, wage=np.arange(90.0))
    keys = {"columns": {"from": "m1", "to": "m24"}, "predictors": "sex", "outcomes": "wage"}
    keys |= {"by": "east", "refits": 0, "choose": {"names": names}}
    results = al.run(frame, kind="sequences", **keys, **PLAIN)
    for name in ("membership-effects", "outcome-means", "group-shares", "relative-frequency"):
        texts = " ".join(x.get_text() for x in results.figure(name).findobj(Text))
        assert names[0] in " ".join(texts.split()), name
    assert set(results.table("group-shares").group) == {"east: 0", "east: 1"}


def test_an_effective_size_is_not_called_n():
    frame = shoppers(20, 20).assign(age=np.arange(40.0), weight=np.resize([1, 3], 40))
    results = al.run(frame, kind="table", columns=["spend", "age"], weights="weight", **PLAIN)
    assert results.table("variables-correlations")["effective size"].item() == pytest.approx(32)
