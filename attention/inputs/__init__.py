"""Typed text, pasted matrices and sentence files, each on its way to becoming a Sentence."""
