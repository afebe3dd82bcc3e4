"""The coding tasks: what each asks for, and the verdict on a student's code."""
