"""Hidden checks, diagnoses and the `bayeslab` command. Never give this package to students."""
