"""The keys that say what columns mean, and which rows to keep."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from analysis_lib.settings.base import Model, Name, Names, OneOrMore


class Labels(Model):
    """What a column means. Whatever is left out is as the file says."""

    label: Name | None = None
    """The text of the question."""
    values: dict[Name, Name] | Annotated[list[Name], Field(min_length=2)] | None = None
    """The label of each code; or, for a scale, the list of its answers from the lowest."""
    missing: Names | None = None
    """Its own codes for no answer, in place of the file's and of `missing.codes`."""
    separator: Literal[False] | Annotated[str, Field(min_length=1)] | None = None
    """What separates the answers that one cell lists, as in `bus;train`; `false` if none does."""

    @model_validator(mode="after")
    def _labels_differ(self) -> Self:
        labels = list(self.values.values() if isinstance(self.values, dict) else self.values or ())
        if twice := [label for label in labels if labels.count(label) > 1]:
            raise ValueError(f'Two answers are called "{twice[0]}". Give each its own label.')
        return self


class ValueSpan(Model):
    """Numbers, dates or labelled answers, both ends included."""

    first: Name | None = Field(None, alias="from")
    last: Name | None = Field(None, alias="to")


Condition = ValueSpan | Annotated[list[Name], Field(min_length=1), OneOrMore]
