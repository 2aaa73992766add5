"""The sections on models and on groups, and their findings for the conclusion."""

from analysis_lib.regression.results import Groups, Models, Outcome, Regression
from analysis_lib.report.blocks import Order, Reveals, Section, Text, revealing
from analysis_lib.report.effects.groups import group_blocks
from analysis_lib.report.effects.membership import membership_blocks
from analysis_lib.report.effects.outcomes import outcome_blocks
from analysis_lib.report.findings import Findings
from analysis_lib.report.sequences.channels import state_key
from analysis_lib.report.wording import quoted
from analysis_lib.settings.dataset import DatasetSettings
from analysis_lib.settings.sequences import SequencesSettings


def sections(findings: Findings, settings: DatasetSettings) -> list[Section]:
    found = _of_models(findings.models, findings, settings) if findings.models else []
    return found + ([_of_groups(findings.groups, findings, settings)] if findings.groups else [])


def _of_models(models: Models, findings: Findings, settings: DatasetSettings) -> list[Section]:
    names, found = findings.chosen.names, []
    if models.membership:
        blocks = membership_blocks(models.membership, models.refits, names)
        blocks[1:1] = _circular(findings, settings.predictors)
        revealing(Reveals(_fewest_in(models.membership)), blocks)
        found.append(Section("membership", "Who is in each cluster", Order.FINDINGS + 1, blocks))
    if models.outcomes:
        blocks = outcome_blocks(models.outcomes, models.refits, names)
        blocks[:0] = _circular(findings, settings.outcomes)
        revealing(Reveals(min(map(_fewest_behind, models.outcomes))), blocks)
        found.append(Section("outcomes", "What follows", Order.FINDINGS + 2, blocks))
    return found


def _fewest_in(model: Regression) -> int:
    return min(model.fewest, model.n_missing or model.n)


def _fewest_behind(outcome: Outcome) -> int:
    """Of the model without borderline cases, only the N is given, and not who lacks a value."""
    borderline = outcome.hard.n - outcome.core.n
    return min(_fewest_in(outcome.hard), outcome.core.fewest, borderline or outcome.hard.n)


def _of_groups(groups: Groups, findings: Findings, settings: DatasetSettings) -> Section:
    data = findings.dataset.described
    key = state_key(data, settings) if isinstance(settings, SequencesSettings) else None
    blocks = group_blocks(groups, findings.chosen.names, data, key)
    blocks[1:1] = _circular(findings, settings.related()["by"])
    return Section("groups", "Groups compared", Order.FINDINGS + 3, blocks)


def _circular(findings: Findings, columns: list[str]) -> list[Text]:
    """Warn of the columns that went into the clustering."""
    data = findings.dataset.data
    active = {*getattr(data, "columns", ()), *getattr(data, "positions", ())}
    if not (both := [name for name in columns if name in active]):
        return []
    text = f"The clusters were formed in part from {quoted(both)}"
    return [Text(f"{text}, so a link between them is built in, and is no finding.", "warning")]
