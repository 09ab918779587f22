"""From uploaded files to source text."""
