"""The definitions of clusters that were made by rules, and what having them costs."""

from analysis_lib.clustering.conditions import RuleSet
from analysis_lib.kinds.vocabulary import vocabulary_of
from analysis_lib.report.blocks import Order, Section, Tabulation, Text
from analysis_lib.report.findings import Findings
from analysis_lib.report.wording import counted
from analysis_lib.settings.dataset import DatasetSettings


def sections(findings: Findings, settings: DatasetSettings) -> list[Section]:
    chosen = findings.chosen
    if not isinstance(rules := chosen.model, RuleSet):
        name = next(x.algorithm for x in findings.solutions if isinstance(x.model, RuleSet))
        hint = f"For clusters that each have a definition, set choose: {{algorithm: {name}}}."
        return [Section.in_conclusion(3, [Text(hint, "hint")])]
    text = (
        f"Each cluster has an exact definition, and {counted(len(rules.features), 'question')} "
        "will place any case. A case belongs to the one cluster all of whose conditions it meets."
    )
    alike = (x for x in findings.solutions if (x.distance, x.k) == (chosen.distance, chosen.k))
    if free := [each for each in alike if not isinstance(each.model, RuleSet)]:
        best = max(free, key=lambda each: each.indices["R2"])
        text += (
            f" These clusters account for {chosen.indices['R2']:.0%} of the differences between "
            f"the cases, against {best.indices['R2']:.0%} for as many by {best.algorithm}."
        )
    pairs = zip(
        rules.definitions(vocabulary_of(findings.dataset, settings)), chosen.shares, strict=True
    )
    table = Tabulation(
        "rules",
        "The conditions that define each cluster, and its weighted share of the cases.",
        {"cluster": "d", "definition": "", "share": ".1%"},
        [[n, *pair] for n, pair in enumerate(pairs, 1)],
        most_shown=chosen.k,
    )
    return [Section("rules", "The definitions", Order.FINDINGS, [Text(text), table])]
