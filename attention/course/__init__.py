"""Every screen, each a function of what the visitor has done."""

# Each page is a module of this name. The first is at the root of the address, and the others at their names.
PAGES = ("explore", "learn", "practice", "models")
