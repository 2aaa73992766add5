"""`typologia sample`, and a study of what it drew."""

import numpy as np
import pandas as pd
import pytest
import yaml

from analysis_lib.study.command.cli import main

from studies import problems_of, run_in_process, write_study


@pytest.fixture
def sample(tmp_path, monkeypatch, capsys):
    """Run the command beside a frame of 600 pupils, and return what it said."""
    random, school = np.random.default_rng(2), np.arange(600) // 15
    kind = random.integers(2, size=600)
    pd.DataFrame(
        {
            "id": [f"{row:05}" for row in range(600)],
            "region": np.where(school < 30, "North", "South"),
            "school": school,
            "sex": random.choice(["F", "M"], 600),
            "score": (6 * kind + random.normal(size=600)).round(2),
            "income": np.exp(kind + random.normal(size=600)).round(3),
        }
    ).to_csv(tmp_path / "frame.csv", index=False)
    monkeypatch.chdir(tmp_path)

    def run(words, status=0):
        assert main(["sample", *words.split()]) == status
        return "".join(capsys.readouterr())

    return run


def test_sizes_and_margins(sample):
    assert "Sample size: 1068\n" in sample("size --margin 0.03")
    assert "Sample size: 696\n" in sample("size --margin 0.03 --population 2000")
    assert "Margin of error: 0.049\n" in sample("margin --size 400")


def test_allocation_and_quotas_from_published_counts(sample, tmp_path):
    (tmp_path / "census.csv").write_text("area,people,sd\na,5000,10\nb,3000,20\nc,2000,40\n")
    common = "census.csv --size 600 --counts people"
    sample(f"allocate {common} --strata area --allocation neyman --variable sd --output a.csv")
    assert pd.read_csv("a.csv")["sample"].tolist() == [158, 189, 253]
    sample(f"quotas {common} --by area --output q.csv")
    assert pd.read_csv("q.csv").quota.tolist() == [300, 180, 120]
    assert "North   0.7500     75" in sample("quotas frame.csv --size 100 --by region sex")


def test_a_draw_keeps_cells_and_never_overwrites(sample, tmp_path):
    sample("draw frame.csv --size 40 --strata region --allocation equal")
    written = (tmp_path / "sample.csv").read_text()
    frame = set((tmp_path / "frame.csv").read_text().splitlines())
    assert {line.rsplit(",", 2)[0] for line in written.splitlines()} <= frame
    weights = pd.read_csv("sample.csv").groupby("region").weight.agg(["size", "sum"])
    assert weights.to_numpy().tolist() == [[20, 450], [20, 150]]
    assert "exists already" in sample("draw frame.csv --size 9", status=2)
    assert (tmp_path / "sample.csv").read_text() == written


def test_a_frames_own_weights_and_decimal_commas_survive(sample, tmp_path):
    (tmp_path / "fish.csv").write_text("weight;depth\n1,5;-2,5\n2,5;-0,5\n")
    assert "weights: sample_weight" in sample("draw fish.csv --size 2")
    assert pd.read_csv("sample.csv").depth.tolist() == ["-2,5", "-0,5"]


def test_a_refused_draw_names_the_stratum_and_writes_nothing(sample, tmp_path):
    said = sample("draw frame.csv --size 400 --strata region --allocation equal", status=2)
    assert '"South" holds 150' in said
    assert not (tmp_path / "sample.csv").exists()


def test_a_study_reads_the_design_that_the_draw_prints(sample, tmp_path):
    said = sample("draw frame.csv --size 20 --strata region --units school --per-unit 6")
    keys = yaml.safe_load(said.partition("dataset:")[2])
    keys |= {"kind": "table", "columns": ["score", "income"], "k": 2, "algorithms": "ward"}
    drawn = pd.read_csv("sample.csv", dtype={"id": str})
    results = run_in_process(write_study(tmp_path, drawn, **keys, id="id"))

    # All rows weigh the same, and half the schools and 6 pupils in 15 were drawn.
    first = pd.Series(results.memberships.cluster == 1).groupby([drawn.region, drawn.school])
    between = first.mean().groupby("region")
    variance = (0.5 * between.size() * between.var()).sum() + (0.5 * 0.6 * first.var() / 6).sum()
    shares = results.table("estimated-shares")
    assert shares["standard error"][0] == pytest.approx(np.sqrt(variance) / 20)
    means = results.table("estimated-means").set_index("variable")["mean"]["score"]
    assert means.tolist() == pytest.approx(drawn.score.groupby(results.memberships.cluster).mean())
    assert results.table("variables-transforms").iloc[0, :2].tolist() == ["income", "log"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"design": {"strata": "area"}}, 'area "east": only one unit'),
        ({"design": {"strata": "half", "population": "count"}}, "Name the column of `weights`"),
        ({"design": {}, "weights": "count", "weight_type": "frequency"}, "a row counts several"),
        ({"transform": {"x": "log"}}, 'Row 3, column "x" holds -2'),
        ({"transform": {"count": "log"}}, '"count" is not analysed'),
    ],
)
def test_the_check_finds_it_before_any_work(tmp_path, keys, message):
    frame = pd.DataFrame({"x": [1, -2, 3, 5], "y": [2, 1, 4, 4], "area": ["west"] * 3 + ["east"]})
    frame = frame.assign(half=[1, 1, 2, 2], count=[10, 10, 50, 50])
    study = write_study(tmp_path, frame, kind="table", columns=["x", "y"], **keys)
    assert message in problems_of(study)
