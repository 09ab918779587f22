"""From scores to files that people and platforms read."""
