"""Copy detection: which submissions are alike enough to be worth a look. It never changes a score."""
