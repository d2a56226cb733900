"""Benchmarks. Each figure stands beside another from the same run; docs/performance.md gives the method."""
