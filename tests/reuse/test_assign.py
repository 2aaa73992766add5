"""Stored typologies, applied to the study's own cases and to new ones."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import analysis_lib as al
from analysis_lib.study.command.cli import main

from studies import NO_REPORT, Results, careers, typologia, write_config

pytestmark = [pytest.mark.workflow, pytest.mark.xdist_group("assign")]

STORED = Path(__file__).parent / "format_1"


def shoppers():
    random = np.random.default_rng(1)
    kind = random.integers(0, 3, 80)
    frame = pd.DataFrame({"spend": np.exp(kind + random.normal(0, 0.3, 80)).round(3)})
    frame["age"] = (30 + 10 * kind + random.normal(0, 4, 80)).round(1)
    frame["colour"] = np.array(["red", "green", "blue"])[(kind + (random.random(80) < 0.2)) % 3]
    frame.loc[3, "age"] = np.nan
    return frame


def ragged_careers():
    frame = careers().astype(object)
    frame.loc[:9, "m20":] = None
    return frame


def counts():
    table = np.random.default_rng(2).poisson(np.tile([[20, 5, 5], [5, 20, 9]], (5, 1)))
    return pd.DataFrame(table, columns=list("xyz")).rename_axis("town").reset_index()


def matrix():
    places = np.array([0, 1, 3, 10, 12, 13])
    return pd.DataFrame(abs(places[:, None] - places), columns=list("abcdef")).assign(
        id=list("abcdef")
    )


MIXED = {"kind": "table", "columns": ["spend", "age", "colour"]}
STUDIES = {
    "rates": (
        ragged_careers,
        {
            "kind": "sequences",
            "id": "id",
            "weights": "weight",
            "columns": {"from": "m1", "to": "m24"},
            "missing": {"gaps": "keep", "right": "delete"},
        }
        | {"distances": {"d": {"substitution": "trate", "norm": "auto"}}},
    ),
    "axes": (shoppers, MIXED | {"algorithms": ["kmeans"], "transform": {"spend": "log"}}),
    "gower": (shoppers, MIXED | {"distances": {"d": "gower"}, "factorial": False}),
    "counts": (counts, {"kind": "contingency", "columns": list("xyz")}),
    "matrix": (matrix, {"kind": "distances", "id": "id"}),
}
# In ages, the people of each pair have the same career.
SPELLS = pd.DataFrame(
    [
        ["a", 2000, 2003, "work"],
        ["b", 2010, 2013, "work"],
        ["c", 2000, 2003, "home"],
        ["d", 2005, 2008, "home"],
    ],
    columns=["id", "start", "end", "state"],
)
BIRTHS = pd.DataFrame({"person": list("abcd"), "born": [1980, 1990, 1980, 1985]})


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, datasets = tmp_path_factory.mktemp("reuse"), {}
    for name, (frame, keys) in STUDIES.items():
        frame().to_csv(folder / f"{name}.csv", index=False)
        shared = {"path": f"{name}.csv", "algorithms": ["pam"], "k": [3], "validation": False}
        datasets[name] = shared | keys
    SPELLS.to_csv(folder / "spells.csv", index=False)
    BIRTHS.to_csv(folder / "births.csv", index=False)
    datasets["ages"] = shared | {"kind": "sequences", "path": "spells.csv", "layout": "spells"}
    datasets["ages"] |= {"origin": "born", "join": {"path": "births.csv", "id": "person"}, "k": 2}
    typologia("run", write_config(folder, **datasets), *NO_REPORT, cwd=folder)
    return folder


def typology(folder, name):
    return al.Typology.load(folder / "results" / name / "typology.json")


@pytest.mark.parametrize("name", STUDIES)
def test_the_studys_own_cases_return_to_their_clusters_alone_or_together(folder, name):
    results, stored, frame = (
        Results(folder / "results" / name),
        typology(folder, name),
        STUDIES[name][0](),
    )
    together = stored.assign(folder / f"{name}.csv")
    assert together.cluster.tolist() == results.memberships.cluster.tolist()
    assert together.cluster_name.tolist() == results.memberships.cluster_name.tolist()
    provenance = json.loads((results.folder / "typology.json").read_bytes())["provenance"]
    assert provenance["recovered_share"] == 1
    closeness = results.table("closeness").filter(like="closeness")
    np.testing.assert_allclose(together.filter(like="closeness"), closeness, atol=2e-6)
    for row in (0, 3, len(frame) - 1):
        alone = stored.assign(frame.iloc[[row]]).iloc[0, 1:]
        pd.testing.assert_series_equal(alone, together.iloc[row, 1:], check_names=False)


def test_an_unseen_state_counts_as_missing_and_a_strange_career_is_flagged(folder):
    new = (
        ragged_careers()
        .iloc[[20, 20, 20, 20]]
        .drop(columns=["id", "weight"])
        .reset_index(drop=True)
    )
    new.loc[0, "m5"], new.loc[1, "m5"] = "abroad", None
    new.loc[2, "m1":], new.loc[3, "m1":] = ["HE", "joblessness"] * 12, None
    found = typology(folder, "rates").assign(new)
    assert found.note.tolist() == ["unseen state, counted as missing", "", "", "no state observed"]
    assert found.distance[0] == found.distance[1]
    assert found.atypical[2]
    assert found.cluster.isna().tolist() == [False, False, False, True]


@pytest.mark.parametrize("name", ["axes", "gower"])
def test_an_unseen_answer_is_flagged(folder, name):
    new = pd.DataFrame({"spend": [1.0, 1.0], "age": [30, 30], "colour": ["red", "pink"]})
    found = typology(folder, name).assign(new)
    assert found.cluster[0] == found.cluster[1]
    assert [note.partition(",")[0] for note in found.note] == ["", "unseen answer to colour"]


def test_origins_may_come_from_a_second_table(folder):
    stored, own = typology(folder, "ages"), Results(folder / "results/ages").memberships.cluster
    found = stored.assign(SPELLS, BIRTHS[::-1], "person")
    assert (found.cluster.tolist(), found.distance.tolist()) == (own.tolist(), [0] * 4)
    with pytest.raises(al.InputError, match="--join"):
        stored.assign(SPELLS)
    words = "results/ages spells.csv --join births.csv --join-id person --output ages.csv"
    assert "4 of 4 cases assigned" in typologia("assign", *words.split(), cwd=folder)


def test_all_the_columns_that_new_rows_lack_are_named_at_once(folder):
    with pytest.raises(al.InputError, match='needs: "age" and "colour"'):
        typology(folder, "axes").assign(pd.DataFrame({"spend": [1.0]}))


def test_a_typology_prints_its_clusters():
    stored = json.loads((STORED / "centres.json").read_text(encoding="utf-8"))["clusters"]
    lines = repr(al.Typology.load(STORED / "centres.json")).splitlines()[2:]
    for line, cluster in zip(lines, stored, strict=True):
        assert cluster["name"] in line and line.endswith(f"{cluster['share']:.1%}")


def test_the_command_writes_a_file_and_overwrites_none(folder):
    words = "assign", "results/rates/typology.json", "rates.csv", "--output", "out.csv"
    assert "90 of 90 cases assigned" in typologia(*words, cwd=folder)
    assert pd.read_csv(folder / "out.csv").cluster.isin([1, 2, 3]).all()
    assert "exists already" in typologia(*words, cwd=folder, status=2)
    said = typologia("assign", "results/rates/typology.json", "axes.csv", cwd=folder, status=2)
    assert 'no column "m1"' in said


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 99}, "later Typologia"),
        ({"precedence": [0, 0]}, "damaged"),
        ({"clusters": "two"}, "damaged at clusters"),
    ],
)
def test_a_damaged_file_is_refused(tmp_path, change, message):
    content = json.loads((STORED / "sequences.json").read_text(encoding="utf-8"))
    (tmp_path / "typology.json").write_text(json.dumps(content | change))
    with pytest.raises(al.InputError, match=message):
        al.Typology.load(tmp_path / "typology.json")


# Files of format 1, which every release must open. Never regenerate them. Each comes from four
# cases in two clusters, with PAM; the distances below are worked out by hand.
FORMAT_1 = {
    # Medoids AAA and BBB, under substitution 2 and indel 1.
    "sequences": ({"t1": "AB", "t2": "AB", "t3": "BB"}, [2, 0]),
    # Medoids (0, 0) and (10, 10), on the columns as they are.
    "centres": ({"x": [3, 10], "y": [4, 9]}, [5, 1]),
    # Medoids (0, red) and (10, blue), under Gower with a range of 10.
    "rows": ({"x": [2, 10], "colour": ["red", "blue"]}, [0.1, 0]),
    # Medoids a and c of a given matrix.
    "ids": ({"a": [1, 8], "c": [7, 3]}, [1, 3]),
}


@pytest.mark.parametrize("name", FORMAT_1)
def test_files_of_format_1_still_assign(name):
    columns, distances = FORMAT_1[name]
    new = pd.DataFrame({column: list(values) for column, values in columns.items()})
    found = al.Typology.load(STORED / f"{name}.json").assign(new)
    assert found.cluster.tolist() == [1, 2]
    assert found.distance.tolist() == pytest.approx(distances)


def test_a_new_wave_gets_weighted_shares(tmp_path, capsys):
    study = pd.DataFrame({"x": [0, 1, 2, 10, 11], "y": [0, 1, 0, 10, 11]})
    al.run(study, kind="table", columns=["x", "y"], k=2, validation=False).save(tmp_path / "study")
    (wave := tmp_path / "wave.csv").write_text("x,y,w\n1,1,1\n,,5\n10,10,2\n11,11,1\n")
    words = [tmp_path / "study", wave, "--weights", "w", "--output", tmp_path / "out.csv"]
    assert main(["assign", *map(str, words)]) == 0
    lines = [line.split()[:4] for line in capsys.readouterr().out.splitlines()]
    assert ["1", "1", "25.0%", "60.0%"] in lines and ["2", "2", "75.0%", "40.0%"] in lines
    assert pd.read_csv(tmp_path / "out.csv").weight.fillna(-1).tolist() == [1, -1, 2, 1]
