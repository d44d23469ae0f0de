"""The settings at the left of the two descent workspaces."""
