"""Seeded simulators, for the example study and the benchmarks."""
