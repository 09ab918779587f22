"""An autograding engine that knows nothing of the subject. See docs/architecture.md."""
