"""Check my numbers."""

from costfit_gui.ui.actions.feature import Feature


class Checking(Feature):
    pass
