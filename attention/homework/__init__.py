"""Homework with no accounts: a sheet for each student, and marks for the answers that come back."""
