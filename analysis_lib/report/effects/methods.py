"""The models and the groups, in the words of a paper's methods."""

from analysis_lib.regression.results import Groups, Models, Regression
from analysis_lib.report.wording import quoted


def relation_sentences(models: Models | None, groups: Groups | None) -> list[str]:
    sentences = _models(models) if models else []
    if groups:
        test = "Pearson’s chi-square"
        if groups.test != "Pearson":
            test += " with a second-order correction (Rao and Scott 1984)"
        sentences.append(f"The clusters’ shares were compared across “{groups.name}” by {test}.")
        if groups.alone:
            sentences.append("Each group was also clustered alone.")
    return sentences


def _models(models: Models) -> list[str]:
    sentences, fitted = [], [each.hard for each in models.outcomes if each.hard.effects]
    for each in fitted:
        sentences.append(
            f"“{each.name}” was regressed on {_terms(each)} by a {each.family} model "
            f"(N = {each.n:,})."
        )
    if fitted:
        sentences.append(
            "Outcome models were repeated with graded membership and without borderline cases "
            "(Helske, Helske and Chihaya 2023)."
        )
    if (own := models.membership) and own.effects:
        fitted.append(own)
        sentences.insert(
            0, f"Membership was regressed on {_terms(own)} by a {own.family} model (N = {own.n:,})."
        )
    if not fitted:
        return []
    kinds = {"linearised": "by linearisation", "information": "from the information matrix"}
    errors = " or ".join(sorted({kinds[each.errors] for each in fitted}))
    sentences.append(f"We report average marginal effects, with standard errors {errors}.")
    if (refits := models.refits) and refits.is_enough:
        sentences.append(
            f"Their intervals include the variance added by clustering {refits.used // 2:,} pairs "
            f"of disjoint random samples of {refits.size:,} cases anew, scaled to the whole sample."
        )
    return sentences


def _terms(model: Regression) -> str:
    names = dict.fromkeys(each.term for each in model.effects)
    return quoted(names, most=len(names))
