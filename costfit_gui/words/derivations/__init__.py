"""Derivations, a line at a time. Each line's value is computed from that line's own expression."""
