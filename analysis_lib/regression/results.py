"""What the models and the comparison of groups return."""

from dataclasses import dataclass, field
from math import isnan, nan
from typing import Any, Literal

from analysis_lib.arrays import Floats, Indices
from analysis_lib.printing import Printable
from analysis_lib.validation.verdict import STABLE

CLUSTER = "cluster"
"""The name of the term, or of the response, that the clusters make."""
REFITS, FEWEST_REFITS = 200, 20
LOOKALIKES = 199
"""By chance, a cluster does worse than in so many samples once in 200; a table holds many."""


@dataclass(frozen=True)
class Estimate:
    """An effect, an adjusted mean or a coefficient, with its 95% intervals."""

    response: str
    """The cluster, or the outcome's level, whose probability changes; empty for a number."""
    term: str
    level: str
    """Empty for a number, whose effect is that of one more unit."""
    estimate: float
    std_error: float
    low: float
    high: float
    refit_low: float = nan
    refit_high: float = nan
    """The interval that allows for the typology having been estimated too."""

    @property
    def is_clear(self) -> bool:
        """Whether the usual interval leaves out 0."""
        return self.low > 0 or self.high < 0

    @property
    def is_lost(self) -> bool:
        """Whether it is clear only if the clusters are taken as known."""
        return self.is_clear and self.refit_low <= 0 <= self.refit_high


@dataclass(frozen=True, eq=False, repr=False)
class Regression(Printable):
    """One model. If it could not be fitted it has no estimates, and `notes` say why."""

    name: str
    family: Literal["linear", "logistic", "multinomial"]
    n: int
    """The cases in the model, unweighted."""
    n_missing: int
    """The cases that were left out for lack of a value."""
    notes: list[str]
    effects: list[Estimate] = field(default_factory=list)
    """Average marginal effects, in probability or in the outcome's units."""
    means: list[Estimate] = field(default_factory=list)
    """The mean outcome, were all the cases in each cluster and otherwise unchanged."""
    coefficients: list[Estimate] = field(default_factory=list)
    baseline: str = ""
    """The cluster or level against which a logit's coefficients are log-odds."""
    references: dict[str, str] = field(default_factory=dict)
    """The reference level of each categorical term."""
    deviations: dict[str, float] = field(default_factory=dict)
    """The standard deviation of each numeric term."""
    errors: Literal["information", "linearised"] = "linearised"
    df: int = 0
    log_likelihood: float = nan
    fewest: int = 0
    """The smallest count of a level that the model reveals."""

    def table(self, which: Literal["effects", "means", "coefficients"] = "effects") -> Any:
        """Return the effects, the adjusted means or the coefficients, as a DataFrame."""
        import pandas as pd

        columns = list(Estimate.__dataclass_fields__)
        frame = pd.DataFrame([vars(each) for each in getattr(self, which)], columns=columns)
        return frame.rename(columns={"response": CLUSTER}) if self.name == CLUSTER else frame

    def _overview(self) -> tuple[str, Any]:
        headline = f"{self.family.capitalize()} model of “{self.name}”, on {self.n:,} cases."
        return " ".join([headline, *self.notes]), self.table().dropna(axis=1, how="all")


@dataclass(frozen=True, eq=False)
class Outcome:
    """One outcome, under three readings of membership."""

    hard: Regression
    graded: Regression
    core: Regression
    """Hard membership, without the borderline cases."""


@dataclass(frozen=True)
class Refits:
    """How the typology was estimated again."""

    tried: int
    used: int
    """The halves that, with their other half, gave as many clusters."""
    size: int
    population: int
    """The cases in a half, and in the data."""
    moved: float
    """The mean share of a half that changed cluster."""
    rate: float
    """The power of the sample size by which that share falls: 0.5 at best, 0 if it does not."""

    @property
    def is_enough(self) -> bool:
        """Whether the halves that could be used give intervals."""
        return self.used >= max(self.tried / 2, FEWEST_REFITS)


@dataclass(frozen=True, eq=False)
class Models:
    """All the models of one typology."""

    membership: Regression | None
    outcomes: list[Outcome]
    refits: Refits | None
    """None if the typology cannot be estimated again."""


Reading = Literal["found", "not found", "unclear", "too few"]


@dataclass(frozen=True, eq=False)
class Alone:
    """The clusters looked for in each group, clustered alone. Arrays are (groups, clusters)."""

    jaccards: Floats
    """The likeness of the best match; NaN where the group has too few of the cluster's cases."""
    chance: Floats
    """The least likeness in samples of everyone with the group's size and mix of clusters."""

    def reading(self, group: int, cluster: int) -> Reading:
        found = self.jaccards[group, cluster]
        if isnan(found):
            return "too few"
        if found >= STABLE:
            return "found"
        return "not found" if found < self.chance[group, cluster] else "unclear"


@dataclass(frozen=True, eq=False, repr=False)
class Groups(Printable):
    """The clusters of some groups. Shares and their intervals are (groups, clusters)."""

    name: str
    levels: tuple[str, ...]
    codes: Indices
    """The group of each row; -1 if it has none."""
    counts: Floats
    """(groups, clusters): the cases, unweighted."""
    n_missing: int
    shares: Floats
    errors: Floats
    low: Floats
    high: Floats
    test: str
    p_value: float
    cramers_v: float
    is_sparse: bool
    """Whether so many cells are nearly empty that the p-value is rough."""
    alone: Alone | None

    def _overview(self) -> tuple[str, Any]:
        import pandas as pd

        frame = pd.DataFrame(self.shares, self.levels, range(1, self.shares.shape[1] + 1))
        return f"Clusters by “{self.name}”: {self.test} p = {self.p_value:.3g}", frame
