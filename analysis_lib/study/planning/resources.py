"""What each job will need, from the size of its data. The figures are measured, and rounded up."""

from math import ceil
from typing import Any

from analysis_lib.pipeline.check import Checked
from analysis_lib.pipeline.steps import Step

_START_UP = 550e6  # Python with numba, pandas and matplotlib, and what earlier jobs leave in it
_PER_CELL, _PER_ROW = 24, 600
_PER_LABEL = 30  # for each row of each solution
_PER_COEFFICIENT = 40  # for each row: a few copies of a model's columns
_PER_COLUMN, _PER_COLUMN_PAIR = 20e3, 50  # descriptions; correlations and their copies
_PER_QUESTION_PAIR = 40  # in the report: the strength of each link, and their ranking
_PAIRS_PER_MINUTE = 2e8  # a tenth of the slowest kernel's speed on one core, to be safe
_EXPORTED_BYTES = 12  # for each row of each solution, in work files and in CSV


def needs_of(step: Step, checked: Checked | None, split_above: int) -> dict[str, Any]:
    """Return the megabytes and the minutes of a job, and whether a matrix is the cause."""
    if checked is None:
        return {"mem_mb": ceil(_START_UP / 1e6), "runtime": 5, "holds_matrix": False}
    dataset, sweep = checked.dataset, checked.sweep
    size, solutions, pairs = len(dataset.cases), sweep.n_solutions, 0.0
    shares = max((size / split_above) ** 2, 1)
    matrix: float = max(sweep.matrix_bytes.values(), default=0)
    matrix *= step.threads_above is not None  # the other steps read no matrix
    if step.stage in ("distances", "block", "batch", "cluster"):
        matrix, solutions = sweep.matrix_bytes.get(step.names[0], 0), 0
    if step.stage == "block":
        matrix, pairs = matrix / shares, size**2 / 2 / shares
    elif step.stage == "distances" and shares == 1:
        pairs = size**2 / 2
    elif step.stage == "cluster":
        distance, algorithm = step.names
        method = sweep.algorithms[algorithm].method
        pairs = size * (size if matrix or "ward" in method else 500)
        solutions = 4 * len(sweep.ks_of(algorithm))
        if sweep.pairs[distance][algorithm] == "matrix" and method != "pam":
            matrix += 8 * size**2 // 3  # a row of doubles for each live union: a third or less
    elif step.stage == "models":
        matrix += _PER_COEFFICIENT * dataset.n_input * _model_columns(checked)
    elif step.stage in ("appraise", "nulls", "stability") and (
        tests := checked.settings.validation
    ):
        matrix = sweep.matrix_bytes.get(step.names[0], 0) if step.names else 0
        matrix += 6 * 8 * min(dataset.n_input, 3 * tests.sample) ** 2
    columns = _coded_columns(dataset.described)
    memory = _START_UP + _PER_CELL * dataset.cells + matrix
    memory += (_PER_ROW + _PER_LABEL * solutions) * dataset.n_input
    memory += _PER_COLUMN * columns + _PER_COLUMN_PAIR * columns * min(columns, 2 * dataset.n_input)
    if step.names == ("variables",):
        memory += _PER_QUESTION_PAIR * len(getattr(dataset.described, "levels", ())) ** 2
    return {
        "mem_mb": ceil(memory / 1e6),
        "runtime": ceil(10 + dataset.cells / 1e7 + pairs / _PAIRS_PER_MINUTE),
        "holds_matrix": step.stage in ("distances", "cluster") and bool(matrix),
    }


def _model_columns(checked: Checked) -> int:
    variables = checked.variables
    columns = sum(len(each.categories) or 1 for each in variables.predictors)
    return (columns + max(checked.sweep.ks)) * max(len(variables.outcomes), 1)


def _coded_columns(data: Any) -> int:
    """Count a table's numbers and its answers' levels. Other data have none."""
    return len(getattr(data, "numeric", ())) + sum(map(len, getattr(data, "levels", ())))


def disk_mb(checked: Checked, split_above: int) -> float:
    dataset, sweep = checked.dataset, checked.sweep
    matrices = sum(sweep.matrix_bytes.values()) * (1.6 if len(dataset.cases) > split_above else 1)
    others = 16 * dataset.cells + (100 + _EXPORTED_BYTES * sweep.n_solutions) * dataset.n_input
    return (matrices + others) / 1e6 + 5
