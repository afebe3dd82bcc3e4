"""Exercises, and a checker that names the mistake."""
