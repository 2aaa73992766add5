"""The sentences of the methods paragraph on how the file's rows and columns were prepared."""

from collections.abc import Iterator

import numpy as np

from analysis_lib.errors import listing
from analysis_lib.report.findings import Findings
from analysis_lib.report.wording import counted, quoted
from analysis_lib.settings.codebook import Condition, ValueSpan
from analysis_lib.settings.dataset import DatasetSettings
from analysis_lib.settings.sequences import SequencesSettings
from analysis_lib.settings.tables import RowsAndColumns, TableSettings

_STRETCHES = {"left": "before the first state", "gaps": "between states", "right": "after the last"}


def preparation(findings: Findings, settings: DatasetSettings) -> Iterator[str]:
    if settings.where:
        met = (f"{name} was {_condition(wanted)}" for name, wanted in settings.where.items())
        yield f"Only the rows in which {listing(met, quote=False)} were read."
    if isinstance(settings, RowsAndColumns) and (rows := settings.supplementary_rows):
        yield f"We left {counted(len(rows), 'row')} out of the fit, and assigned them afterwards."
    if isinstance(settings, SequencesSettings):
        yield from _of_sequences(findings, settings)
    elif isinstance(settings, TableSettings):
        yield from _of_a_table(findings, settings)
        yield from _of_its_coding(findings, settings)


def _of_sequences(findings: Findings, settings: SequencesSettings) -> Iterator[str]:
    sequences = findings.dataset.data
    if settings.channels:
        yield f"The channels {quoted(settings.channels)} were analysed together."
    if settings.origin:
        yield f"Each case’s time was counted from its “{settings.origin}”."
    for own in settings.strands():
        if own.recode:
            changes = (
                f"“{old}” as {f'“{new}”' if new else 'missing'}" for old, new in own.recode.items()
            )
            yield f"We recoded {listing(changes, 30, quote=False)}."
        if own.priority:
            yield f"Where spells overlapped, states prevailed in the order {quoted(own.priority)}."
    if codes := settings.missing.codes:
        yield f"We took {quoted(codes)} for no state."
    rules = {key: getattr(settings.missing, key) for key in _STRETCHES}
    for rule, fate in ("keep", "counted as a state of its own"), ("delete", "was deleted"):
        where = [_STRETCHES[key] for key in rules if rules[key] == rule]
        if where and (rule == "delete" or sequences.has_missing):
            yield f"Missing time {listing(where, quote=False)} {fate}."
    if settings.ordered:
        yield "The states were taken as ranked."


def _of_its_coding(findings: Findings, settings: TableSettings) -> Iterator[str]:
    table, space = findings.dataset.data, findings.space
    counts = {"numeric": len(table.numeric), "categorical": len(table.categorical)}
    kinds = listing([f"{n} {kind}" for kind, n in counts.items() if n], quote=False)
    yield f"The clusters were formed on {kinds} variable{'s' * (len(table.columns) > 1)}."
    for name, transform in settings.transform.items():
        how = (
            transform
            if isinstance(transform, str)
            else _spelt(transform.model_dump(exclude_none=True))
        )
        yield f"“{name}” was transformed ({how})."
    if settings.missing.rows == "drop":
        yield "Cases with a missing value were left out."
    if space.points is None:
        return
    options = findings.dissimilarities[findings.chosen.distance].distance.options
    factorial = options.get("factorial", {})
    if table.numeric:
        is_scaled = factorial["standardise"] or table.categorical if factorial else options["scale"]
        yield f"Numbers were {'' if is_scaled else 'not '}standardised."
    if np.isnan(table.numbers).any():
        yield "On the axes, a missing number was imputed by the mean."
    if (table.codes < 0).any():
        as_what = "the average answer" if factorial["missing"] == "average" else "a category"
        yield f"A missing answer counted as {as_what}."
    if table.categorical and factorial["rare"]:
        yield f"Any answers under {100 * factorial['rare']:g}% were pooled within their question."


def _spelt(options: dict[str, object]) -> str:
    return ", ".join(f"{key} {value}" for key, value in options.items())


def _of_a_table(findings: Findings, settings: TableSettings) -> Iterator[str]:
    codebook, prepared = findings.dataset.codebook, findings.dataset.prepared
    if codes := settings.missing.codes:
        yield f"We took {quoted(codes)} for no answer."
    if scales := sum(len(codebook[name].scale) > 1 for name in prepared["numbers"]):
        yield f"The answers to {counted(scales, 'labelled scale')} were analysed as numbers."
    if centre := prepared["centre"]:
        yield f"On {len(centre)} columns, each case’s own mean was subtracted from its values."
    if lists := [name for name in prepared["categories"] if codebook[name].separator]:
        yield f"Each option of {quoted(map(codebook.title, lists))} was a yes/no variable."
    if (analysis := findings.space.analysis) and (passive := analysis.repairs.passive):
        answers = dict.fromkeys(each.partition("=")[2] for each in passive)
        yield f"As in specific MCA, answers of {quoted(answers)} were passive."


def _condition(wanted: Condition) -> str:
    if not isinstance(wanted, ValueSpan):
        return " or ".join(wanted)
    ends = {"from": wanted.first, "up to": wanted.last}
    return " ".join(f"{word} {end}" for word, end in ends.items() if end) or "known"
