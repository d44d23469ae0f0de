"""The Fit workspace, and the panels that need rows."""
