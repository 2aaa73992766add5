"""What a suite works with: races against the peers, whole studies, and figures with limits."""

import math
import re
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from benchmarks.meters import Cost, command, metered
from benchmarks.results import Figure, Race, line
from benchmarks.workers import Peer, PeerFailedError, Workers

TYPOLOGIA = Path(sys.executable).with_name("typologia")

Agreement = Callable[[Any, Any], bool]


def same(tolerance: float = 1e-6) -> Agreement:
    """Accept answers that are equal, within a relative tolerance."""
    return lambda ours, theirs: (
        ours.shape == theirs.shape and np.allclose(ours, theirs, tolerance, 1e-9, equal_nan=True)
    )


def as_good(slack: float) -> Agreement:
    """Accept objectives that are, on average, at most a share `slack` above the peer's."""
    return lambda ours, theirs: bool(np.mean(ours / theirs) <= 1 + slack)


_SAME = same()


@dataclass
class Bench:
    """Where the peers, the shared data and scratch files are, and the results so far."""

    workers: Workers
    shared: Path
    scratch: Path
    only: str = ""
    results: list[Race | Figure] = field(default_factory=list)

    def wants(self, *names: str) -> bool:
        return bool(re.search(self.only, ", ".join(names)))

    def race(
        self,
        work: str,
        shape: str,
        ours: Callable[[], Any],
        answer: Callable[[Any], Any],
        peers: list[Peer],
        aim: float = 1,
        agreement: Agreement = _SAME,
    ) -> None:
        """Meter a call of ours and each peer's task, and compare their answers."""
        if not self.wants(work, shape):
            return
        cost, result = metered(ours)
        expected = np.asarray(answer(result), float).ravel()
        del result
        laps = {}
        for peer in peers:
            try:
                theirs, given = self.workers.run(peer)
                laps[peer.name] = theirs, agreement(expected, given)
            except PeerFailedError as failure:
                print(f"  {peer.name} {failure}", file=sys.stderr)
        self.versus(work, shape, cost, laps, aim)

    def versus(
        self, work: str, shape: str, ours: Cost, laps: dict[str, tuple[Cost, bool]], aim: float = 1
    ) -> None:
        """Record a race, from each peer's cost and whether it gave our answer.

        The ratio is to the fastest, whatever its answer; one of them at least must agree.
        """
        shown, agrees = [], False
        for name, (cost, agrees) in sorted(laps.items(), key=lambda lap: lap[1]):
            shown.append(f"{name} {cost}{' (another answer)' * (not agrees)}")
            if agrees:
                break
        ratio = min((cost.seconds for cost, _ in laps.values()), default=math.nan) / ours.seconds
        self.record(Race(work, shape, str(ours), "; ".join(shown), ratio, aim, agrees))

    def within(self, work: str, value: float, limit: float, unit: str) -> None:
        self.record(Figure(work, f"{value:.3g} {unit}", f"≤ {limit:g} {unit}", value <= limit))

    def record(self, result: Race | Figure) -> None:
        self.results.append(result)
        print(line(result), file=sys.stderr, flush=True)

    def study(self, dataset: dict[str, Any], **environment: str) -> tuple[Cost, Path]:
        """Run a whole study of one dataset in a new folder; return that of its results too."""
        folder = self.scratch / f"study-{time.time_ns()}"
        folder.mkdir()
        study, results = folder / "study.yaml", folder / "results"
        study.write_text(yaml.safe_dump({"datasets": {"data": dataset}}, sort_keys=False))
        cost, _ = command(TYPOLOGIA, "run", study, "--output", results, **environment)
        return cost, results / "data"
