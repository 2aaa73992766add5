"""How to apply the typology to new cases, and how faithful that is."""

from analysis_lib.report.blocks import Order, Section, Text

_FAITHFUL = 0.9


def reuse_section(recovered: float, prototype: str, is_imputed: bool) -> Section:
    """`recovered` is the share of the weight that the stored rule puts back in its own cluster."""
    test = {"definition": "it meets", "class": "is likeliest"}.get(prototype, "is nearest")
    text = (
        f"The file typology.json gives a new case to the cluster whose {prototype} {test}. "
        f"This rule puts {recovered:.1%} of the study’s own cases back in their cluster."
    )
    if is_imputed:
        text += (
            " That is with their states filled in. A new dropout is compared on the time observed."
        )
    if recovered < _FAITHFUL:
        text += (
            f" These clusters were not formed around {prototype}s; to classify new cases, "
            "a solution by pam or kmeans would be more faithful."
        )
    how = (
        "To use it: typologia assign results/NAME/typology.json new.csv. For regressions, "
        "tables/closeness.csv gives each case’s closeness to each cluster, from 0 to 1."
    )
    blocks = [Text(text, "plain" if recovered >= _FAITHFUL else "warning"), Text(how, "note")]
    return Section("reuse", "New cases", Order.SETTINGS - 1, blocks)
