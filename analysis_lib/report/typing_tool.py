"""The typing tool: how few questions put cases back in their cluster, and its score sheet."""

from typing import Any

import numpy as np

from analysis_lib.arrays import ratio
from analysis_lib.data.features import Vocabulary
from analysis_lib.errors import listing
from analysis_lib.kinds.vocabulary import vocabulary_of
from analysis_lib.plots.memberships import accuracy_plot
from analysis_lib.report.blocks import Figure, Group, Heading, Order, Section, Tabulation, Text
from analysis_lib.report.findings import Findings
from analysis_lib.report.wording import counted
from analysis_lib.reuse.typing_tool import FOLDS, PER_UNIT, TypingTool
from analysis_lib.settings.dataset import DatasetSettings

_MOST_CLUSTERS_ACROSS = 12
_SIZE_GAP, _POOR = 0.02, 0.7

_CENTRED = (
    "Some of these answers are centred, which takes the whole battery: the tool still needs it "
    "all. For a shorter questionnaire, list columns that are not centred under typing_tool."
)


def sections(findings: Findings, settings: DatasetSettings) -> list[Section]:
    if (tool := findings.typing_tool) is None:
        note = "There is no typing tool: none of the questions that it could ask parts the cases."
        return [Section("reuse", "New cases", Order.SETTINGS, [Text(note, "note")])]
    words, names = vocabulary_of(findings.dataset, settings), findings.chosen.names
    titles, kept = [words.title(feature) for feature in tool.ranking], len(tool.features)
    caption = (
        f"The weighted share of the cases that a tool puts back, when it was made without them "
        f"({FOLDS}-fold cross-validation, in which the questions too are chosen anew)."
    )
    if tool.sample:
        caption += f" It rests on a sample of {tool.sample:,} cases."
    figure = Figure.of(
        "typing-accuracy",
        accuracy_plot(titles, tool.accuracies, kept, tool.shares.max()),
        "The accuracy of a typing tool, against the number of its questions",
        caption,
    )
    pairs = enumerate(zip(titles, tool.accuracies.tolist(), strict=True), 1)
    rows = [[n, *pair, "yes" if n <= kept else "no"] for n, pair in pairs]
    columns = {"questions": "d", "adds": "", "accuracy": ".1%", "in the tool": ""}
    hint = (
        "To use it: typologia assign results/NAME/typing-tool.json new.csv. For another length, "
        "set typing_tool: 8 in the config; or list the questions there."
    )
    blocks = [
        Heading("A short typing tool"),
        *_summary(tool, names),
        *[Text(_CENTRED, "warning")]
        * bool({*tool.questions} & {*findings.dataset.prepared.get("centre", ())}),
        figure,
        Tabulation("typing-accuracy", "", columns, rows, most_shown=0),
        _confusion(tool, names),
        Group(
            "folded",
            [_score_sheet(tool, words, findings.chosen.titles)],
            "The score sheet, to type a case by hand",
        ),
        Text(hint, "hint"),
    ]
    return [Section("reuse", "New cases", Order.SETTINGS, blocks)]


def _summary(tool: TypingTool, names: tuple[str, ...]) -> list[Text]:
    count, gap = len(tool.features), np.abs(tool.tool_shares - tool.shares).max()
    text = (
        f"Asking {counted(count, 'question')} puts {tool.accuracy:.0%} of new cases in the cluster "
        "that the whole analysis would give them."
    )
    if gap <= _SIZE_GAP:
        text += f" The clusters keep their sizes, within {max(100 * gap, 0.1):.1f} points."
    warnings = []
    if gap > _SIZE_GAP:
        warnings.append(
            f"So few answers cannot keep the clusters’ sizes: one is off by {100 * gap:.0f} points."
        )
    found = ratio(tool.confusion.diagonal(), tool.confusion.sum(axis=1))
    if poor := [f"“{names[n]}” ({found[n]:.0%})" for n in np.flatnonzero(found < _POOR)]:
        warnings.append(
            f"The tool finds under {_POOR:.0%} of the cases of {listing(poor, 3, quote=False)}."
        )
    return [Text(text), *[Text(" ".join(warnings), "warning")] * bool(warnings)]


def _confusion(tool: TypingTool, names: tuple[str, ...]) -> Tabulation:
    k, flows = len(names), ratio(tool.confusion, tool.confusion.sum(axis=1, keepdims=True))
    columns = {"cluster": "d", "name": ""} | {f"to {n + 1}": "share" for n in range(k)}
    columns |= {"size": ".1%", "size by the tool": ".1%"}
    figures = np.c_[flows, tool.shares, tool.tool_shares].tolist()
    return Tabulation(
        "typing-confusion",
        "Where the tool sends the cases of each cluster, under cross-validation, and the weighted "
        "share of the study’s cases that each cluster has and gets.",
        columns,
        [[n + 1, names[n], *figures[n]] for n in range(k)],
        most_shown=k * (k <= _MOST_CLUSTERS_ACROSS),
    )


def _score_sheet(tool: TypingTool, words: Vocabulary, titles: list[str]) -> Tabulation:
    features, rows = {feature.name: feature for feature in tool.features}, list[list[Any]]()
    for (name, answer), points in tool.score_sheet().items():
        if (feature := features.get(name)) is None:
            rows.append(["Start with", "", "", *points.tolist()])
            continue
        if feature.kind != "column":
            step = words.duration(1).removeprefix("1 ")
            answer = f"(per {step})" if answer == PER_UNIT else words.state(answer)
        rows.append([words.title(feature), name, answer, *points.tolist()])
    columns = {"question": "", "column": "", "answer": ""}
    # Points are multiplied by numbers, so large numbers need more decimals.
    largest = max((abs(x.mean) + x.scale for x in tool.projection.coding.numbers), default=1)
    columns |= dict.fromkeys(titles, f",.{2 + max(round(np.log10(largest)), 0)}f")
    if all(words.title(feature) == name for name, feature in features.items()):
        rows = [[title, *rest] for title, _, *rest in rows]
        del columns["column"]
    caption = (
        "Add up each cluster’s points for a case’s answers; for a number, multiply them by it. An "
        "answer that is not listed gives none. The case joins the cluster with the most points."
    )
    return Tabulation("typing-scores", caption, columns, rows, most_shown=150)
