"""From source text to the definitions that the tasks need."""
