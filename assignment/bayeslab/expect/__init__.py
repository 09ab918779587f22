"""What the checks expect of tables, networks and samples. The right answers themselves are stored data."""
