"""The lesson beside the panels, and the dialog that makes a handout."""
