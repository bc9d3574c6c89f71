"""Timings, scores and trials. Run them from the top of the checkout, as `python -m benchmarks`."""
