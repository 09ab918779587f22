"""The zips for students and for Gradescope."""
