"""Words for editing and generating data."""

REFUSALS: dict[str, str] = {}
