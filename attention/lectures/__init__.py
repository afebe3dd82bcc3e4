"""A lecture: from a Markdown file to one page of slides."""
