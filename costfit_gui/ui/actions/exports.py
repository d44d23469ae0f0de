"""Exports."""

from costfit_gui.ui.actions.feature import Feature


class Exports(Feature):
    pass
