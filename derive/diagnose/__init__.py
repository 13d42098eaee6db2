"""From the readings of a link to evidence, and from the evidence of a whole chain to verdicts."""
