"""One way to read a data file. Every part of it is written into the study, for the user to see."""

from dataclasses import dataclass, field
from typing import Any

from analysis_lib.data.text import near_twins
from analysis_lib.errors import listing
from analysis_lib.study.init.columns import Column, in_order, names_of, weights_among
from analysis_lib.study.init.yaml_text import yaml_text

Entries = dict[str, tuple[Any, str]]
"""For each key, its value and a comment."""

_MOST_LEVELS = 30


@dataclass(eq=False)
class Guess:
    kind: str
    what: str
    """What the file would then hold, in a few words."""
    keys: Entries = field(default_factory=dict)
    offers: Entries = field(default_factory=dict)
    """Keys that are too uncertain to set, and are written as comments."""
    remarks: list[str] = field(default_factory=list)
    """The guesses in a few lines, for the terminal."""
    left_out: dict[str, list[str]] = field(default_factory=dict)
    """The columns that play no part, by reason."""
    n_cases: int = 0
    is_likely: bool = True
    """Whether the signs are strong enough to prefer this reading to a plain table."""
    is_doubtful: bool = False
    """Whether a plain table is likely too."""

    def tell(self, role: str, names: list[str]) -> None:
        if names:
            self.remarks.append(f"  {role}: {listing(names, 10, quote=False)}")

    def leave_out(self, column: Column, reason: str) -> None:
        self.left_out.setdefault(reason, []).append(column.name or "the column without a name")

    def add_id(self, column: Column | None, rest: list[Column]) -> list[Column]:
        """Return the other columns. One without a name needs no key, and can have none."""
        if column and column.name:
            self.keys["id"] = column.name, ""
            self.tell("Id", [column.name])
        elif column and column.sheet.id_column is not None:
            self.tell("Id", ["the row names"])
        for other in rest:
            if not other.name and (other is not column or other.sheet.id_column is None):
                self.leave_out(other, "no name")
        return [other for other in rest if other is not column and other.name]

    def add_weights(self, rest: list[Column]) -> list[Column]:
        """Return the other columns."""
        weights, likely = weights_among(rest)
        if weights:
            comment = "sampling weights; for counts, weight_type: frequency"
            self.keys["weights"] = weights.name, comment
            self.tell("Weights", [weights.name])
        elif likely:
            others = "".join(f", or {column.name}" for column in likely[1:3])
            self.offers["weights"] = likely[0].name, f"if these are sampling weights{others}"
        for column in likely:
            self.leave_out(column, "perhaps weights")
        return [column for column in rest if column is not weights and column not in likely]

    def add_covariates(self, rest: list[Column]) -> None:
        """Take a few categories, or numbers such as a year of birth, but nothing like an id."""
        taken = []
        for column in self.add_weights(rest):
            if column.obstacle:
                self.leave_out(column, column.obstacle)
            elif column.numbers is None and len(column.values) > _MOST_LEVELS:
                self.leave_out(column, "too many different values")
            else:
                taken.append(column)
        if taken:
            self.keys["covariates"] = names_of(taken), "to set against the clusters"
        self.tell("Covariates", names_of(taken))
        self._add_no_answers(taken)

    def _add_no_answers(self, covariates: list[Column]) -> None:
        """Give each covariate its own codes, since the dataset's would apply to the states too."""
        labels, sure, doubtful = {}, [], []
        for column in covariates:
            if codes := sorted(int(x) for x, is_apart in column.no_answers.items() if is_apart):
                labels[column.name] = {"missing": codes}
                sure += [f"{code} in {column.name}" for code in codes]
            lowest = [x for x in column.no_answers if int(x) < 0 and int(x) not in codes]
            doubtful += [f"{code} in {column.name}" for code in sorted(lowest)]
        if labels:
            self.keys["labels"] = labels, "these codes seem to stand for no answer"
            self.tell("Taken for no answer", sure)
            self.tell("Perhaps no answer", doubtful)

    def add_strands(self, strands: dict[str, Entries]) -> None:
        """Set the keys of the one sequence of each case, or of its channels."""
        if len(strands) == 1:
            self.keys |= next(iter(strands.values()))
        else:
            self.what += f", in {len(strands)} channels"
            self.keys["channels"] = strands, "parallel sequences, which are combined"

    def states_of(self, columns: list[Column], found: set[str] | None = None) -> Entries:
        """Return the key `states`, ready to take labels, for the values of some columns."""
        found = found or {state for column in columns for state in column.states}
        spellings: dict[str, list[str]] = {}
        for state in in_order(found, columns):  # short codes such as a and A may differ
            spellings.setdefault(state.casefold() if state[2:] else state, []).append(state)
        states = [max(alike, key=str.islower) for alike in spellings.values()]
        for alike in (alike for alike in spellings.values() if alike[1:]):
            self.remarks.append(f"  {listing(alike)} were taken for one state.")
        self.tell("States", states)
        for twins in near_twins(states):
            self.remarks.append(f"  {listing(twins)} are spelt almost alike; recode pools them.")
        if all(state.isdigit() for state in states):
            return {"states": (dict.fromkeys(states), "after each colon, write the state's label")}
        example = yaml_text({states[0]: "its label"})[:-1]
        return {"states": (states, f"to name them: {example}, ...}}")}
