"""The sentences of the methods paragraph on how the file's rows and columns were prepared."""

from collections.abc import Iterator

from analysis_lib.errors import listing
from analysis_lib.report.findings import Findings
from analysis_lib.report.wording import counted
from analysis_lib.settings.codebook import Condition, ValueSpan
from analysis_lib.settings.dataset import DatasetSettings
from analysis_lib.settings.tables import TableSettings


def preparation(findings: Findings, settings: DatasetSettings) -> Iterator[str]:
    if settings.where:
        met = (f"{name} was {_condition(wanted)}" for name, wanted in settings.where.items())
        yield f"Only the rows in which {listing(met, quote=False)} were read."
    if not isinstance(settings, TableSettings):
        return
    codebook, prepared = findings.dataset.codebook, findings.dataset.prepared
    if codes := settings.missing.codes:
        yield f"We took {_quoted(codes)} for no answer."
    if scales := sum(len(codebook[name].scale) > 1 for name in prepared["numbers"]):
        yield f"The answers to {counted(scales, 'labelled scale')} were analysed as numbers."
    if centre := prepared["centre"]:
        yield f"On {len(centre)} columns, each case’s own mean was subtracted from its values."
    if lists := [name for name in prepared["categories"] if codebook[name].separator]:
        yield f"Each option of {_quoted(list(map(codebook.title, lists)))} was a yes/no variable."
    if (analysis := findings.space.analysis) and (passive := analysis.repairs.passive):
        answers = dict.fromkeys(each.partition("=")[2] for each in passive)
        yield f"As in specific MCA, answers of {_quoted(list(answers))} were passive."


def _condition(wanted: Condition) -> str:
    if not isinstance(wanted, ValueSpan):
        return " or ".join(wanted)
    ends = {"from": wanted.first, "up to": wanted.last}
    return " ".join(f"{word} {end}" for word, end in ends.items() if end) or "known"


def _quoted(words: list[str]) -> str:
    return listing((f"“{word}”" for word in words), quote=False)
