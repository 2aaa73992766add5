"""Mixture models: latent classes against StepMix and poLCA, Gaussian ones against two others.

Both sides fit every k. Our answer must be as good: no higher a deviance or BIC, on average. The
peers need hours for latent classes on 100,000 rows, so there both sides fit one k from one start.
"""

from functools import partial
from typing import Any

import analysis_lib as al
from benchmarks.harness import Bench, as_good
from benchmarks.meters import metered
from benchmarks.suites.tables import Clouds, Survey
from benchmarks.workers import Peer

_KS = list(range(2, 9))
_PEERS = {
    "classes": {"StepMix": "mixture_peers.py", "poLCA": "mixture_peers.R"},
    "gaussians": {"scikit-learn": "mixture_peers.py", "mclust": "mixture_peers.R"},
}


def run(bench: Bench) -> None:
    for rows, ks, starts in [(500, _KS, 10), (5_000, _KS, 10), (100_000, [5], 1)]:
        _race(bench, "Latent classes", Survey(rows, questions=33), "classes", ks, starts, aim=30)
    for rows, starts in [(1_000, 10), (10_000, 10), (100_000, 3)]:
        _race(bench, "Gaussian mixtures", Clouds(rows, 6, 5), "gaussians", _KS, starts, aim=5)
    for data in (Survey(1_000_000, questions=33), Clouds(1_000_000, 8, 5)):
        if bench.wants(work := f"Mixtures of 2 to 8 classes with defaults, {data}"):
            cost, _ = metered(partial(al.best_mixture, data.read(data.values()), _KS))
            bench.within(work, cost.seconds, 15, "s")


def _race(
    bench: Bench, work: str, data: Survey | Clouds, task: str, ks: list[int], starts: int, aim: int
) -> None:
    tried = f"k = {ks[0]}" + f" to {ks[-1]}" * (len(ks) > 1)
    if not bench.wants(work, shape := f"{data}, {tried}, {starts} start{'s' * (starts > 1)}"):
        return
    values, path = data.values(), bench.scratch / "table.bin"
    if data.numbers:
        values /= values.std(axis=0)  # so that a sphere is the same thing for all
    values.tofile(path)
    table = {"path": path, "rows": data.rows, "numbers": data.numbers}
    arguments = {"table": table, "ks": ks, "starts": starts}
    peers = [Peer(name, script, task, arguments) for name, script in _PEERS[task].items()]

    def answer(fit: Any) -> Any:
        return -2 * fit.criteria.log_likelihood if task == "classes" else fit.criteria.bic

    ours = partial(al.best_mixture, data.read(values), ks, starts=starts)
    bench.race(work, shape, ours, answer, peers, aim, as_good(1e-3))
