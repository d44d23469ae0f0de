"""The Edit menu."""

from costfit_gui.ui.actions.feature import Feature


class Editing(Feature):
    pass
