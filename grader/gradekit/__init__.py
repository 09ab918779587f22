"""An autograding engine that knows nothing of the subject. docs/architecture.md follows the data through it."""
