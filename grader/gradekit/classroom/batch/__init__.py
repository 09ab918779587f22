"""A whole class, in parallel, with results kept between runs."""
