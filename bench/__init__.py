"""Benchmarks. Each target is a ratio within one run; docs/performance.md gives the method."""
