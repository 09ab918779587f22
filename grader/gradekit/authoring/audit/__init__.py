"""Measuring the grader: what it catches, how surely, and how often it fails correct code."""
