"""The columns of a table: what each one holds, and how it differs between the clusters."""

from collections import Counter
from collections.abc import Collection
from typing import Any

import numpy as np

from analysis_lib.data.codebook import Variable
from analysis_lib.data.dataset import Dataset
from analysis_lib.data.tables.table import Table
from analysis_lib.describe.column_profiles import DISTINCTIVE, CategoryProfile, NumberProfile
from analysis_lib.describe.profile_names import in_prose
from analysis_lib.describe.profiles import Profiles
from analysis_lib.describe.traits import amount
from analysis_lib.errors import listing
from analysis_lib.report.blocks import Group, Order, Section, Tabulation, Text
from analysis_lib.report.wording import counted

_MOST_SCALES = 3
_DESCRIPTIVE = (
    "Active columns built the clusters, so their tests are descriptive: they rank the columns, and "
    "prove nothing. Only those of supplementary columns are real tests."
)


def columns_sections(dataset: Dataset, profiles: Profiles, has_points: bool) -> list[Section]:
    """Open the section on the variables with their roles, and close it with their list."""
    table, supplementary = dataset.described, dataset.supplementary
    names = {title: name for name, title in dataset.titles.items()}
    variables = {title: dataset.codebook[name] for title, name in names.items()}
    rows: list[list[Any]] = []
    for name, profile in profiles.items():
        if isinstance(profile, NumberProfile):
            kind, missing = "number", np.isnan(table.values_of(name))
            summary = f"mean {amount(profile.mean)}"
        else:
            codes, levels = table.answers_to(name)
            kind, missing, summary = "category", codes < 0, counted(len(levels), "answer")
            if profile.counts.any():
                most = profile.overall.argmax()
                summary += f", most often {levels[most]} ({profile.overall[most]:.0f}%)"
        rows.append([names[name], kind, _role(name, supplementary), int(missing.sum()), summary])
    active = [row for row in rows if row[2] == "active"]
    numbers, gaps = sum(row[1] == "number" for row in active), sum(row[3] for row in active)
    kinds = {"numeric": numbers, "categorical": len(active) - numbers}
    built = " and ".join(counted(count, f"{x} column") for x, count in kinds.items() if count)
    text = f"The clusters are built from {built}"
    text += (
        f", and also described by {listing(map(in_prose, supplementary), quote=False)}."
        if supplementary
        else "."
    )
    scales = Counter(_ends(variables[x]) for x in table.numeric if x not in supplementary)
    for ends in list(filter(None, scales))[:_MOST_SCALES]:
        text += f" {counted(scales[ends], 'question').capitalize()} had answers {ends}."
    if gaps and not has_points:
        text += (
            " Incomplete cases are kept: Gower’s and Jaccard’s distances compare two on the "
            "columns that both have, and matching takes an empty cell as one more answer."
        )
    titles = {"column": "", "type": "", "role": "", "missing": ",d", "summary": ""}
    if any(variable.label for variable in variables.values()):
        titles["question"] = ""
        rows = [[*row, variables[title].label] for row, title in zip(rows, profiles, strict=True)]
    caption = (
        "To read numbers as codes of answers, list their columns under “categorical”; to read "
        "the answers of a scale as numbers, under “numeric”."
    )
    listed = Tabulation("columns", caption, titles, rows, most_shown=200)
    folded = Group("folded", [listed], "How each column was read")
    return [
        Section("variables", "The variables", Order.VARIABLES - 1, [Text(text)]),
        Section("variables", "The variables", Order.VARIABLES + 1, [folded]),
    ]


def _ends(variable: Variable) -> str:
    """Word the ends of a scale, if words label them."""
    words = {x: label for x, label in variable.scale.items() if label != f"{x:g}"}
    if len(words) < 2:
        return ""
    low, high = min(words), max(words)
    return f"from {low:g} ({words[low]}) to {high:g} ({words[high]})"


def _role(name: str, supplementary: Collection[str]) -> str:
    return "supplementary" if name in supplementary else "active"


def _use(name: str, supplementary: Collection[str]) -> str:
    return "test" if name in supplementary else "descriptive"


def difference_tables(
    table: Table, profiles: Profiles, supplementary: Collection[str]
) -> list[Any]:
    """Give the analysis of variance, the chi-squares and the test values."""
    numbers = {x: each for x, each in profiles.items() if isinstance(each, NumberProfile)}
    answers = {x: each for x, each in profiles.items() if isinstance(each, CategoryProfile)}
    overall = [_anova(numbers, supplementary), _chi_squares(answers, supplementary)]
    by_cluster = [
        *_number_values(numbers, supplementary),
        *_category_values(table, answers, supplementary),
    ]
    return [
        Group("folded", [Text(_DESCRIPTIVE, "note"), *(x for x in tables if x.rows)], title)
        for title, tables in (
            ("Analysis of variance and chi-square tests", overall),
            ("Test values, cluster by cluster", by_cluster),
        )
    ]


def _anova(profiles: dict[str, NumberProfile], supplementary: Collection[str]) -> Tabulation:
    titles = {"variable": "", "η²": ".3f", "mean square between": "n", "df": ",.0f"}
    titles |= {"mean square within": "n", "df within": ",.0f", "F": ",.2f", "p": "p", "use": ""}
    rows: list[list[Any]] = [
        [
            *(name, x.eta2, x.mean_squares[0], x.freedom[0], x.mean_squares[1], x.freedom[1]),
            *(x.f if np.isfinite(x.f) else None, x.p_value, _use(name, supplementary)),
        ]
        for name, x in profiles.items()
    ]
    caption = (
        "Analysis of variance. η² is the share of the variance between the clusters. The p-values "
        "allow for sampling weights."
    )
    return Tabulation("anova", caption, titles, _strongest_first(rows))


def _chi_squares(
    profiles: dict[str, CategoryProfile], supplementary: Collection[str]
) -> Tabulation:
    titles = {"variable": "", "Cramér’s V": ".3f", "χ²": ",.1f", "df": "d", "p": "p", "use": ""}
    rows: list[list[Any]] = [
        [name, x.cramers_v, x.chi2, x.freedom, x.p_value, _use(name, supplementary)]
        for name, x in profiles.items()
    ]
    caption = (
        "Each question against the clusters. Cramér’s V goes from 0 (no link) to 1. The p-values "
        "allow for sampling weights, and those of tests for any design too (Rao and Scott)."
    )
    return Tabulation("chi-squares", caption, titles, _strongest_first(rows))


def _strongest_first(rows: list[list[Any]]) -> list[list[Any]]:
    return [rows[at] for at in np.argsort(-np.nan_to_num([row[1] for row in rows]), kind="stable")]


def _number_values(
    profiles: dict[str, NumberProfile], supplementary: Collection[str]
) -> list[Tabulation]:
    titles = {"cluster": "d", "variable": "", "test value": ".2f", "mean": ",.2f"}
    titles |= {"overall mean": ",.2f", "deviation": ",.2f", "overall deviation": ",.2f"}
    rows = [
        [n + 1, name, value, mean, x.mean, deviation, x.deviation, p, _use(name, supplementary)]
        for name, x in profiles.items()
        for n, (value, mean, deviation, p) in enumerate(
            np.array([x.test_values, x.means, x.deviations, x.p_values]).T.tolist()
        )
    ]
    return _ranked("test-values-of-numbers", "Numbers.", titles, rows)


def _category_values(
    table: Table, profiles: dict[str, CategoryProfile], supplementary: Collection[str]
) -> list[Tabulation]:
    titles = {"cluster": "d", "category": "", "test value": ".2f"}
    titles |= {"Cla/Mod": ".1f", "Mod/Cla": ".1f", "overall": ".1f"}
    rows = []
    for name, x in profiles.items():
        levels, use = table.answers_to(name)[1], _use(name, supplementary)
        shares = x.cluster_in_category, x.category_in_cluster, x.overall
        cells = np.stack(np.broadcast_arrays(x.test_values, *shares, x.p_values), axis=2).tolist()
        rows += [
            [n + 1, f"{name}={level}", *figures, use]
            for n, own in enumerate(cells)
            for level, figures in zip(levels, own, strict=True)
        ]
    caption = (
        "Categories, in percent. Cla/Mod is the share of the category that is in the cluster; "
        "Mod/Cla, the share of the cluster that is in the category."
    )
    return _ranked("test-values-of-categories", caption, titles, rows)


def _ranked(
    name: str, caption: str, titles: dict[str, str], rows: list[list[Any]]
) -> list[Tabulation]:
    """Show each cluster's largest test values, and file them all."""
    rows.sort(key=lambda row: (row[0], -abs(row[2])))
    by_cluster: dict[int, list[list[Any]]] = {}
    for row in rows:
        if abs(row[2]) >= DISTINCTIVE:
            by_cluster.setdefault(row[0], []).append(row)
    strongest = [row for own in by_cluster.values() for row in own[:8]]
    caption += f" Each cluster’s largest test values beyond ±1.96; tables/{name}.csv has them all."
    titles = titles | {"p": "p", "use": ""}
    return [
        Tabulation(f"{name}-largest", caption, titles, strongest, most_shown=200),
        Tabulation(name, "", titles, rows, most_shown=0),
    ]
