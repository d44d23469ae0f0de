"""The lesson beside the panels, the instructor's dialogs, and the PDF report."""
