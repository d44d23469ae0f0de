"""The panels of the two descent workspaces, one file each."""
