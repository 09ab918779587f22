"""Loading a student's program, calling it and explaining the results. Students get this folder."""
