"""What students read, made from handout.md: the notebook and the printable page."""
