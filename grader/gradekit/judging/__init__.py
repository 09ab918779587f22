"""From answers to verdicts and feedback."""
