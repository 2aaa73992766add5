"""What a TraMineR object says of itself, as the settings that a study leaves out."""

import re
from typing import Any

from analysis_lib.data.files.grid import StsList
from analysis_lib.data.files.sheet import Sheet
from analysis_lib.data.text import as_label, find_label
from analysis_lib.settings.sequences import Channel, SequenceReading, SequencesSettings, State


def styles_in(stored: StsList) -> dict[str, dict[str, str]]:
    """Return the label and the colour of each state, in the order of the alphabet."""
    labels, colours = (
        dict(zip(stored.alphabet, each, strict=False)) for each in (stored.labels, stored.colours)
    )
    styles = {}
    for state in stored.alphabet:
        style = {"label": labels.get(state), "colour": _from_r(colours.get(state, ""))}
        styles[as_label(state)] = {key: value for key, value in style.items() if value}
    return styles


def with_stored_settings(
    settings: SequencesSettings, main: Sheet, files: list[Sheet]
) -> SequencesSettings:
    """Take over weights, states, labels and colours. `files` has the file of each channel."""
    settings = settings.model_copy(deep=True)
    if main.stslist and main.stslist.weights and "weights" not in settings.model_fields_set:
        settings.weights = main.stslist.weights
    for strand, file in zip(settings.own_strands(), files, strict=True):
        if file.stslist:
            strand.states = _states(strand, file.stslist, settings.missing.codes)
    return settings


def _states(strand: Channel | SequenceReading, stored: StsList, missing: list[str]) -> Any:
    """What the study says wins. A state that others are pooled into is no longer the object's."""
    styles = styles_in(stored)
    given: Any = strand.states
    if given is None:
        recoded = (strand.recode.get(find_label(x, strand.recode) or x, x) for x in styles)
        given = [state for state in recoded if state is not None and state not in missing]
    states = {}
    for state, own in (given if isinstance(given, dict) else dict.fromkeys(given)).items():
        own = own if isinstance(own, State) else State(label=own)
        known = {} if state in strand.recode.values() else styles.get(state, {})
        states[state] = State(**known | own.model_dump(exclude_none=True))
    return states


def _from_r(colour: str) -> str | None:
    """Spell one of R's colours for a study. A numbered shade, such as red3, becomes its hue."""
    from matplotlib.colors import is_color_like

    if grey := re.fullmatch(r"gr[ae]y(\d+)", colour):
        return "#" + 3 * f"{int(int(grey[1]) * 2.55 + 0.5):02x}"
    plain = colour[:7] if colour.startswith("#") else colour.rstrip("1234")
    return plain if len(plain) > 1 and is_color_like(plain) else None
