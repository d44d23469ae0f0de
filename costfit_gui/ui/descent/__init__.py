"""The panels that both descent workspaces have."""
