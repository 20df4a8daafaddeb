"""Numbers that look random, and depend on nothing but their keys."""

from wavec.simulator.engine.native import f64, u64


def mixed(first: u64, second: u64) -> u64:
    bits = (first ^ second + 0x632BE59BD9B4E019) * 0x9E3779B97F4A7C15 & 0xFFFFFFFFFFFFFFFF
    bits = (bits ^ bits >> 32) * 0xD6E8FEB86659FD93 & 0xFFFFFFFFFFFFFFFF
    return bits ^ bits >> 29


def fraction(random: u64) -> f64:
    """From its low 24 bits."""
    return f64(random & 0xFFFFFF) / 16777216.0
