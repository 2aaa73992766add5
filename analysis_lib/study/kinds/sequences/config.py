"""The config of `kind: sequences`."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from analysis_lib.distances.estimated_costs import COST_METHODS
from analysis_lib.distances.sequences import SEQUENCE_METHODS
from analysis_lib.errors import InputError, suggestion
from analysis_lib.study.config.base import Columns, Model, Name
from analysis_lib.study.config.dataset import Dataset, Part, distance_entries, locate
from analysis_lib.study.config.methods import Variant, method_type

SequenceDistance: Any = method_type(SEQUENCE_METHODS, default="om")


def _as_hex(colour: str | None) -> str:
    if colour is None:
        raise ValueError('This is empty. Put quotation marks around a colour such as "#1b9e77".')
    if re.fullmatch(r"#[0-9a-fA-F]{6}", colour):
        return colour.lower()
    from matplotlib.colors import is_color_like, to_hex

    if not is_color_like(colour):
        raise ValueError(f'"{colour}" is not a colour. Give a name such as teal, or "#1b9e77".')
    return to_hex(colour)


class State(Model):
    """How a state is shown."""

    label: Name | None = None
    """Its name in legends."""
    code: Name | None = None
    """Its abbreviation in the names of clusters."""
    colour: Annotated[str | None, AfterValidator(_as_hex)] = None


class SequencesDataset(Dataset):
    """State sequences, one per row."""

    home = "analysis_lib.study.kinds.sequences"
    comparer = f"{home}.compare"
    reading_keys = ("columns",)

    kind: Literal["sequences"]
    columns: Columns
    """The columns of states, in the order of time: a list, or `{from: first, to: last}`."""
    states: Annotated[list[Name] | dict[str, State | Name | None], Field(min_length=1)] | None = (
        None
    )
    """The states, in the order of cost matrices: a list, or a mapping to label, code and colour."""
    distances: Annotated[dict[str, SequenceDistance], Field(min_length=1)] | None = None
    """The distances to try, by name: each a `method`, its options and a `sweep` of options."""

    def distance_variants(self) -> list[Variant]:
        if self.distances is None:
            return [Variant("om", "om", {"substitution": 2, "indel": 1}, "om", ())]
        return distance_entries(self.distances)

    def reading(self, folder: Path) -> dict[str, Any]:
        return super().reading(folder) | {"states": self.states and list(self.states)}

    def display(self) -> dict[str, Any]:
        styles = self.states if isinstance(self.states, dict) else {}
        return {
            "styles": {
                state: style.plain() if isinstance(style, State) else {"label": style}
                for state, style in styles.items()
            }
        }

    def parts(self) -> dict[str, Part]:
        sequences = Part("analysis_lib.report.sequences", self.display(), needs_attributes=False)
        return {"sequences": sequences} | super().parts()

    def with_files_read(self, distance: Variant, folder: Path) -> tuple[Variant, list[Path]]:
        name = distance.options.get("substitution")
        if not isinstance(name, str) or name in COST_METHODS:
            return distance, []
        if not (path := locate(folder, name)).suffix and not path.exists():
            raise InputError(
                f'There are no costs called "{name}". {suggestion(name, COST_METHODS)} '
                "A number, a matrix or the path of a CSV file will do too.",
                "substitution",
            )
        from analysis_lib.data.matrix_file import read_matrix

        labels, values = read_matrix(path, self.decimal, "substitution")
        rows = [dict(zip(labels, row, strict=True)) for row in values.tolist()]
        costs = dict(zip(labels, rows, strict=True))
        return distance._replace(options=distance.options | {"substitution": costs}), [path]
