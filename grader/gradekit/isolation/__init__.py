"""Running student code in confined workers, apart from the judge."""
