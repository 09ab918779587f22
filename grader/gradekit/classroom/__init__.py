"""A whole class: its download, the TA's sheet, the batch and the reports."""
