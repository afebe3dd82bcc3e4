"""Numbers that were worked by hand: are they right and, if not, which slip gives them?"""
