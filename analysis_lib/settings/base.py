"""The building blocks of the config's model."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationInfo, model_validator

from analysis_lib.errors import closest, suggestion


def _spelt_out(value: Any) -> Any:
    return str(value).upper() if isinstance(value, bool) else value


def _as_list(value: Any) -> Any:
    is_entry = isinstance(value, dict) and "method" in value
    return [value] if is_entry or isinstance(value, str | int | float) else value


Name = Annotated[str, BeforeValidator(_spelt_out)]
"""A column or a state. YAML may have read it as a number or as true or false."""
OneOrMore = BeforeValidator(_as_list)
Names = Annotated[list[Name], OneOrMore]


class Model(BaseModel):
    """A mapping of the config, whose keys are all known."""

    model_config = ConfigDict(
        extra="forbid",
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        use_attribute_docstrings=True,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _note_unknown_keys(cls, given: Any, info: ValidationInfo) -> Any:
        """Report a misspelt key but read it as meant, so that the other checks can go on."""
        if not isinstance(given, dict) or info.context is None:
            return given
        known = [field.alias or name for name, field in cls.model_fields.items()]
        kept = {key: value for key, value in given.items() if key in known}
        for key in [key for key in given if key not in known]:
            place = (*getattr(given, "place", ()), key)
            info.context.add(place, f'There is no key "{key}" here. {suggestion(key, known)}')
            if meant := closest(key, known):
                kept.setdefault(meant, given[key])
        return kept

    def plain(self, *keys: str) -> dict[str, Any]:
        """Return the given keys, or all, as plain values."""
        return self.model_dump(mode="json", by_alias=True, include=set(keys) or None)


class ColumnSpan(Model):
    """Neighbouring columns, both ends included."""

    first: Name = Field(alias="from")
    last: Name = Field(alias="to")


Columns = ColumnSpan | Annotated[list[Name], Field(min_length=1), OneOrMore]


def spelt(columns: ColumnSpan | list[str] | None) -> dict[str, str] | list[str]:
    """Return columns in the form that a sheet selects them by."""
    return columns.plain() if isinstance(columns, ColumnSpan) else columns or []
