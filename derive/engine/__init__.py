"""Documents to findings: planning, workers and the cache."""
