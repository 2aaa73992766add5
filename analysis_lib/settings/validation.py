"""The config of validation."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from analysis_lib.errors import suggestion
from analysis_lib.settings.base import Model, Names
from analysis_lib.validation.evidence import FEWEST_DRAWS, SAMPLE_SIZE
from analysis_lib.validation.nulls import nulls_of


class Validation(Model):
    """How hard to test the typology."""

    draws: int | None = Field(None, ge=FEWEST_DRAWS, le=9999)
    """How many datasets to draw from each null model. By default from 19 to 99: the draws stop as
    soon as more could not change the verdict."""
    resamples: int = Field(50, ge=5, le=9999)
    """How many resamples of the cases to cluster, to see whether the same clusters come back.
    The chosen solution gets them all, and every other two fifths of them."""
    nulls: Names = Field(default_factory=list)
    """Null models to show besides those that decide the verdict: for sequences, `propensity`,
    `tastes`, `ordered`, `sequencing`, `duration`, `combined` and `independent`; for tables,
    `uniform`."""
    sample: int = Field(SAMPLE_SIZE, ge=50, le=10_000)
    """With more cases than this, observed and null values both come from samples of this size.
    The chosen solution's resamples hold up to three times as many, and valleys are looked for
    among ten times as many."""

    def check_nulls(self, kind: str) -> None:
        for name in self.nulls:
            if name not in (known := nulls_of(kind)):
                raise ValueError(
                    f'validation.nulls: there is no null model "{name}" for kind: {kind}. '
                    + suggestion(name, known)
                )


def _spelt_out(given: Any) -> Any:
    return {} if given is True else given


ValidationOrOff = Annotated[
    Validation | Literal[False],
    BeforeValidator(_spelt_out, json_schema_input_type=Validation | bool),
]
