"""The one p-value of a link between the clusters and a question, wherever the report gives it."""

import numpy as np

from analysis_lib.arrays import Codes, Indices
from analysis_lib.regression.independence import design_p_value
from analysis_lib.regression.sample import Sample
from analysis_lib.report.findings import Findings


def p_by_design(findings: Findings, codes: Codes | Indices, plain: float) -> float:
    """Return the p-value under the study's strata and units or, if it has none, the `plain` one."""
    dataset, attributes = findings.dataset, findings.attributes
    if attributes is None or attributes.design is None:
        return plain
    sample = Sample.of_cases(dataset.cases, attributes.design, dataset.used)
    return design_p_value(findings.chosen.labels, codes.astype(np.intp), sample)
