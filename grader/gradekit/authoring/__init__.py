"""From what staff write (tasks, checks, course.toml) to a plan, which is plain data."""
