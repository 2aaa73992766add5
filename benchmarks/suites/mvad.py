"""The whole study of the WeightedCluster manual, from a cold start and from a warm one."""

from benchmarks.careers import MVAD
from benchmarks.harness import Bench


def run(bench: Bench) -> None:
    path, script = bench.shared / "data/mvad.csv", bench.shared / "tools/peer_study.R"
    dataset = MVAD | {"path": str(path)}
    caches = {name: str(bench.scratch / name) for name in ("NUMBA_CACHE_DIR", "MPLCONFIGDIR")}
    bench.within("First run on mvad, compiling", bench.study(dataset, **caches)[0].seconds, 45, "s")
    ours = [bench.study(dataset, **caches)[0].seconds for _ in range(3)]
    theirs = [
        bench.r(script, path, "Sep.93", "Jun.99", "weight", "gcse5eq", "all").seconds
        for _ in range(3)
    ]
    bench.versus("Whole study, mvad", sorted(ours)[1], {"R": sorted(theirs)[1]}, 0.5)
