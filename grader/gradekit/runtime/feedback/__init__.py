"""What a student is told about a failure. None of it bears on a score."""
