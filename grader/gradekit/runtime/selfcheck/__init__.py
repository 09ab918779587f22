"""The public checks on a student's own machine."""
