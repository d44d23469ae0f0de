"""The window. Only this layer has widgets."""
