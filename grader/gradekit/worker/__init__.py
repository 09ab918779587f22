"""From calls to answers, in a process apart from the judge."""
