"""Brings the settings of an older lab file up to the present version, while they are still plain JSON."""

from typing import Any

COMPARISON_NAMES = {"too small", "good", "overshooting", "diverging", "too large"}
COMPARISON_NAMES |= {"너무 작음", "알맞음", "지나침", "발산", "너무 큼"}


def from_version_1(value: Any) -> Any:
    """A run's earlier α were its "legs", Compare α's runs were known by their names, and no try was kept."""
    if not isinstance(value, dict):
        return list(map(from_version_1, value)) if isinstance(value, list) else value
    value = {
        "earlier_alphas" if name == "legs" else name: from_version_1(part) for name, part in value.items()
    }
    if value.get("answers"):
        value["has_every_try"] = False
    if "thetas" in value:
        value["is_comparison"] = str(value.get("name")).partition(", α = ")[0] in COMPARISON_NAMES
    return value
