"""What a distance learns from its data, kept so that later data are measured alike."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from analysis_lib.arrays import Floats
from analysis_lib.data.sequences.channels import ChannelCodes
from analysis_lib.data.sequences.sequences import Sequences
from analysis_lib.distances.sequences.costs import ChannelCosts, Costs, Indel, Link, fit_costs
from analysis_lib.errors import InputError


@dataclass
class Fit:
    """Plain numbers and lists, each taken from an earlier fit if there was one."""

    estimates: dict[str, Any]
    """What users do not set: the alphabet, shares, rates and the maxima that normalise."""
    options: dict[str, Any] = field(default_factory=dict)
    """The costs, in the form in which users could give them."""

    def once(self, name: str, estimate: Callable[[], Any]) -> Any:
        """Return the earlier estimate of this name, or else make it and keep it."""
        if name not in self.estimates:
            self.estimates[name] = np.asarray(estimate()).tolist()
        return self.estimates[name]

    def by_state(self, name: str, estimate: Callable[[], Floats], shape: tuple[int, ...]) -> Floats:
        """Do the same for an array, with zeros for the states that came later."""
        values = np.array(self.once(name, estimate))
        return np.pad(values, [(0, more) for more in np.subtract(shape, values.shape)])

    def costs(
        self,
        sequences: Sequences,
        substitution: Any,
        indel: Indel = None,
        channels: ChannelCosts = None,
        link: Link = "sum",
        by_position: bool = False,
    ) -> Costs:
        """Work out the costs and keep them. They may vary with time only if `by_position`."""
        costs, self.options = fit_costs(sequences, substitution, indel, channels, link)
        if costs.substitution.ndim > 2 and not by_position:
            raise InputError(
                "These costs vary with the position, which only hamming and dhd allow. "
                "Use trate, or one matrix.",
                "substitution",
            )
        return costs

    def maxima(self, costs: Costs) -> tuple[float, float]:
        """Return the largest substitution cost and the largest indel cost."""
        return tuple(self.once("maxima", lambda: [costs.substitution.max(), costs.indel.max()]))

    def in_same_alphabet(self, sequences: Sequences) -> Sequences:
        """Number the states as in the earlier fit."""
        if "states" in self.estimates:
            channels = tuple(
                ChannelCodes(name, tuple(alphabet), np.array(codes, np.int16))
                for name, alphabet, codes in self.estimates["channels"]
            )
            sequences = sequences.in_alphabet(self.estimates["states"], channels)
        self.estimates["states"] = list(sequences.alphabet)
        self.estimates["channels"] = [
            [each.name, list(each.alphabet), each.codes.tolist()] for each in sequences.channels
        ]
        return sequences
