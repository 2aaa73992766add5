"""The content of `typology.json`, and the rule that assigns a case with it."""

import json
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, ValidationError, model_validator

from analysis_lib.arrays import TIE, Flags, Floats, Indices, ratio
from analysis_lib.clustering.conditions import RuleSet
from analysis_lib.clustering.graded import grades
from analysis_lib.data.codebook import Variable
from analysis_lib.data.files.decoding import read_text
from analysis_lib.errors import InputError, listing
from analysis_lib.reuse.migration import from_format_1
from analysis_lib.reuse.prototypes import Prototypes, Record

FORMAT_VERSION = 2
REACH_SHARE = 0.99
_DIGITS = 6  # distances are good to this many, whichever rows are measured together


class Cluster(Record):
    name: str
    share: float
    reach: float
    """The distance within which 99% of the study's cases that were nearest to this cluster lay."""


class Grading(Record):
    """How fuzzy clusters share out a case, given its distances to their prototypes."""

    fuzziness: float = Field(gt=1)
    squared: bool
    noise: float | None = Field(gt=0)

    def memberships(self, distances: Floats) -> Floats:
        power = 1 + self.squared
        noise = self.noise and self.noise**power
        return grades(distances.T**power, self.fuzziness, noise).memberships.T


class Assignment(NamedTuple):
    """For each row: its cluster from 0, or -1 if it has none, and how well it fits."""

    labels: Indices
    distances: Floats
    is_atypical: Flags
    closeness: Floats
    """(rows, clusters): 1 at a prototype, and 0 as far from it as any of the study's cases was."""


class StoredTypology(Record):
    """All that is needed to assign new cases."""

    format_version: Literal[2] = 2
    title: str
    kind: Literal["sequences", "table", "contingency", "distances"]
    provenance: dict[str, Any]
    reading: dict[str, Any]
    """How a file of new cases is read."""
    codebook: dict[str, Variable]
    """What the columns that it reads meant in the study's file."""
    prototypes: Prototypes = Field(discriminator="type")
    clusters: list[Cluster] = Field(min_length=2)
    precedence: list[int]
    """The clusters, from 0, in the order in which they win a case equally near to several."""
    farthest: float
    """The largest distance from any of the study's cases to any prototype."""
    rules: RuleSet | None = None
    """If the clusters have definitions, these place a case, and the prototypes only measure it."""
    grading: Grading | None = None

    @model_validator(mode="after")
    def _counts_agree(self) -> Self:
        if (
            sorted(self.precedence) != list(range(k := len(self.clusters)))
            or len(self.prototypes) != k
            or (self.rules and len(self.rules.conditions) != k)
        ):
            raise ValueError("clusters, precedence and prototypes must list the same clusters")
        return self

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read and check a file, or the one in a dataset's folder of results."""
        if path.is_dir():
            found = [*path.glob("typology.json")] or sorted(path.glob("*/typology.json"))
            if len(found) != 1:
                choice = f"Name one: {listing(found)}." if found else "Run the study first."
                raise InputError(f"{path} holds {len(found) or 'no'} typologies. {choice}")
            path = found[0]
        try:
            content = json.loads(read_text(path))
            version = content["format_version"]
        except InputError:
            raise
        except (ValueError, KeyError, TypeError, RecursionError):
            raise InputError(
                f"{path} is not a typology. Give results/NAME/typology.json, which a run writes."
            ) from None
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise InputError(f"{path} was written by a later Typologia. Upgrade to open it.")
        try:
            return cls.model_validate(from_format_1(content) if version == 1 else content)
        except (KeyError, TypeError, AttributeError) as error:
            raise InputError(
                f"{path} is damaged ({error!r}). Run its study again, or restore a copy."
            ) from None
        except ValidationError as error:
            first = error.errors()[0]
            raise InputError(
                f"{path} is damaged at {'.'.join(map(str, first['loc'])) or 'its top level'}: "
                f"{first['msg']}. Run its study again, or restore a copy."
            ) from None

    def assign(self, distances: Floats, data: Any) -> Assignment:
        """Place each row of some data, given its (rows, clusters) distances to the prototypes."""
        labels, nearest = placed(distances, self.precedence, self.rules, data)
        reach = np.array([cluster.reach for cluster in self.clusters])[labels]
        closeness = np.maximum(1 - ratio(distances, self.farthest, undefined=0), 0)
        return Assignment(labels, nearest, nearest > reach * (1 + TIE), closeness.round(_DIGITS))


class StoredResult(NamedTuple):
    """A study's typology, and how it treats the study's own cases."""

    typology: str
    """The text of typology.json."""
    closeness: Floats
    recovered: float
    """The share of the weight that it puts back in its own cluster."""
    prototype: str
    """What stands for a cluster: a centre, a medoid or a definition."""
    typing_tool: str | None
    """The text of typing-tool.json."""


def placed(
    distances: Floats, precedence: list[int], rules: RuleSet | None, data: Any
) -> tuple[Indices, Floats]:
    """Return each row's cluster, by its rules or else the nearest, and its distance from it."""
    if rules:
        is_own = rules.apply(data)[:, None] == np.arange(len(precedence))
        distances = np.where(is_own, distances, 2 * distances.max(axis=1, keepdims=True) + 1)
    return _nearest_of(distances, precedence)


def _nearest_of(distances: Floats, precedence: list[int]) -> tuple[Indices, Floats]:
    """Return each row's nearest cluster, or -1 where distances are NaN, and its distance."""
    ordered = distances[:, precedence]
    ordered[ordered < 1e-12 * ordered.max(axis=1, keepdims=True)] = 0  # a prototype itself
    nearest = ordered.min(axis=1)
    places = (ordered <= nearest[:, None] * (1 + 10.0 ** -(_DIGITS + 1))).argmax(axis=1)
    scale = 10.0 ** (_DIGITS - np.floor(np.log10(np.where(nearest > 0, nearest, 1))))
    rounded = np.rint(nearest * scale) / scale
    return np.where(np.isnan(nearest), -1, np.array(precedence)[places]), rounded


def reach_of(distances: Floats, weights: Floats) -> float:
    """Return the distance within which nearly all of some cases lie."""
    if not weights.any():
        return 0.0
    return float(np.quantile(distances, REACH_SHARE, method="inverted_cdf", weights=weights))
