"""The mathematics of judging samplers. docs/statistics.md has the proofs."""
