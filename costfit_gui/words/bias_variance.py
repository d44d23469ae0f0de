"""Words for the bias-variance workspace."""

REFUSALS: dict[str, str] = {}
