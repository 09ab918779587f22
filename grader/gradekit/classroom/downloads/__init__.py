"""Finding who handed in what, in a folder or in the export of a platform."""
