"""Timings of gems_des beside its peers. Run them with `python -m benchmarks`."""
