"""Cluster typologies of state sequences and survey tables.

Frames or arrays go in; labels come out from 0, one per input row; weights are used as given.
"""

from importlib import import_module
from typing import Any

# Each name is imported on first use, since every job of the workflow pays for its imports.
_HOMES = {
    "InputError": "errors",
    "Sequences": "data.sequences.sequences",
    "Table": "data.tables.table",
    "Points": "data.tables.points",
    "pca": "factorial.pca",
    "pca_from_correlations": "factorial.pca",
    "ca": "factorial.ca",
    "cross_table": "factorial.counts",
    "multiple_choice_table": "factorial.counts",
    "mca": "factorial.mca",
    "famd": "factorial.mca",
    "factorial_analysis": "factorial.methods",
    "Projection": "factorial.projection",
    "plot_scree": "plots.factorial",
    "plot_factor_map": "plots.factorial",
    "plot_correlation_circle": "plots.factorial",
    "plot_category_map": "plots.factorial",
    "plot_profiles": "plots.factorial",
    "Distances": "distances.matrix",
    "table_distances": "distances.tables",
    "reference_distances": "distances.sequences.methods",
    "principal_coordinates": "distances.coordinates",
    "sequence_costs": "distances.sequences.costs",
    "sequence_distances": "distances.sequences.methods",
    "state_distribution": "describe.summaries",
    "mean_times": "describe.summaries",
    "transition_rates": "describe.summaries",
    "modal_sequences": "describe.summaries",
    "frequent_sequences": "describe.summaries",
    "completeness": "describe.summaries",
    "sequence_indicators": "describe.indicators",
    "sequence_strings": "describe.spells",
    "representatives": "describe.representatives",
    "frequency_groups": "describe.representatives",
    "hierarchical": "clustering.hierarchical",
    "pam": "clustering.pam",
    "pam_range": "clustering.pam",
    "kmeans": "clustering.kmeans",
    "ward": "clustering.ward",
    "ward_kmeans": "clustering.ward",
    "ccc": "clustering.ccc",
    "classifiability": "clustering.molliere.classifiability",
    "cohesion": "clustering.molliere.cohesion",
    "de_la_vega": "criteria.indices",
    "lerman": "criteria.indices",
    "medoids": "criteria.indices",
    "quality": "criteria.indices",
    "quality_range": "criteria.indices",
    "silhouettes": "criteria.indices",
    "SampleDesign": "data.design",
    "fit_transforms": "data.tables.prepare",
    "apply_transforms": "data.tables.prepare",
    "Distribution": "describe.variables",
    "sample_size": "sampling.sizes",
    "margin_of_error": "sampling.sizes",
    "allocate": "sampling.allocation",
    "quota_table": "sampling.allocation",
    "draw_sample": "sampling.draws",
    "Estimator": "sampling.estimates",
    "validate": "validation.validated",
    "null_evidence": "validation.reruns",
    "cluster_stability": "validation.stability",
    "discriminant_check": "validation.discriminant",
    "Typology": "study.assign",
    "Results": "study.results",
    "plot_states": "plots.notebook",
    "plot_sequences": "plots.notebook",
    "plot_tree": "plots.notebook",
    "plot_quality": "plots.notebook",
    "plot_silhouettes": "plots.notebook",
    "discrepancy_test": "association.discrepancy",
    "independence_test": "association.crosstab",
    "multifactor_test": "association.factors",
    "link_kept": "association.factors",
    "discrepancy_by_position": "association.positions",
    "r2_by_position": "association.positions",
    "regression_tree": "association.tree",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
