"""The frozen lab, which is all that is saved, and the ways to change it."""
