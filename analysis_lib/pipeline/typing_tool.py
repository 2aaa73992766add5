"""The typing tool of a study's chosen solution, and the short typology that applies it."""

from dataclasses import replace

from analysis_lib.criteria.choice import Choice
from analysis_lib.data.features import feature_table
from analysis_lib.data.sequences.sequences import Sequences
from analysis_lib.data.tables.table import Table
from analysis_lib.data.text import find_label
from analysis_lib.describe.thinning import thinned
from analysis_lib.errors import InputError
from analysis_lib.kinds.registry import stored_reading
from analysis_lib.kinds.vocabulary import vocabulary_of
from analysis_lib.reading.sources import Sources
from analysis_lib.report.findings import Findings
from analysis_lib.reuse.prototypes import Centres, FeatureCentres
from analysis_lib.reuse.stored import StoredTypology, placed, reach_of
from analysis_lib.reuse.typing_tool import MOST_CASES_FOR_SIZES, TypingTool, typing_tool
from analysis_lib.settings.dataset import DatasetSettings, Reading


def make_typing_tool(
    data: Table | Sequences, choice: Choice, wanted: bool | int | list[str], seed: int
) -> TypingTool | None:
    """Make the tool. One that nobody asked for is left out if the data cannot give it."""
    try:
        return typing_tool(data, choice.solution.labels, None if wanted is True else wanted, seed)
    except InputError as error:
        if wanted is True:
            return None
        raise InputError(str(error), "typing_tool") from None


def short_typology(
    full: StoredTypology, findings: Findings, settings: DatasetSettings, tool: TypingTool
) -> StoredTypology:
    """Return the typology that has the same clusters, and reads only the tool's questions."""
    dataset, reading = findings.dataset, full.reading
    data, projection = dataset.data, tool.projection.to_dict()
    prototypes: Centres | FeatureCentres
    if isinstance(data, Table):
        asked = replace(dataset, data=data.without({*data.columns} - {*tool.questions}))
        reading = stored_reading(asked, settings)
        prototypes = Centres(projection=projection, centres=tool.centres.tolist())
    else:
        labels = vocabulary_of(dataset, settings).labels
        for codes in (question["category_of"] for question in projection["questions"]):
            codes |= {labels[x]: codes[x] for x in codes if labels.get(x, x) not in codes}
        centres = Centres(projection=projection, centres=tool.centres.tolist())
        prototypes = FeatureCentres(
            features=tool.features, centres=centres, end=int(data.lengths.max())
        )
    picks = thinned(data.cases, findings.chosen.labels, MOST_CASES_FOR_SIZES, findings.seed)
    answers = feature_table(data, tool.features, picks.rows, picks.weights)
    distances, precedence = prototypes.measure(answers).distances, [*range(len(prototypes))]
    given, nearest = placed(distances, precedence, None, answers)
    clusters = [
        each.model_copy(update={"reach": reach_of(nearest[given == n], picks.weights[given == n])})
        for n, each in enumerate(full.clusters)
    ]
    facts = {"questions": tool.questions, "recovered_share": round(tool.accuracy, 9)}
    changes = {
        "provenance": full.provenance | facts,
        "reading": reading,
        "prototypes": prototypes,
        "clusters": clusters,
        "precedence": precedence,
        "farthest": float(distances.max()),
        "rules": None,
        "grading": None,
    }
    return full.model_copy(update=changes)


def for_answers(stored: StoredTypology, sources: Sources, path: str) -> StoredTypology:
    """Read a file as a table, if it holds the answers to a tool's questions on sequences."""
    if not isinstance(prototypes := stored.prototypes, FeatureCentres):
        return stored
    reading = {key: stored.reading[key] for key in ("id", "decimal", "encoding")}
    names = [feature.name for feature in prototypes.features]
    header = sources.sheet(path, names, Reading(**reading)).header
    if not any(find_label(name, header) for name in names):
        return stored
    numbers = [feature.name for feature in prototypes.features if feature.levels is None]
    reading |= {"numbers": numbers, "categories": [x for x in names if x not in numbers]}
    reading |= {"missing": {}, "centre": [], "transform": {}}
    return stored.model_copy(update={"kind": "table", "reading": reading})
