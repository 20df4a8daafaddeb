"""A shader and a slightly different one, as if an optimiser had made it."""

import re

import wavec
from support.simulation import shader


def versions(body, declarations="", stage="comp", size=8):
    """In either text, `«right|wrong»` is what differs."""
    return [
        shader(*(re.sub("«(.*?)\\|(.*?)»", group, text) for text in (body, declarations)), stage, size)
        for group in (r"\1", r"\2")
    ]


def verification(before, after, **options):
    return wavec.verify(before, after, **options)[0].verification


def mismatch(body, declarations="", stage="comp", size=8, **options):
    """Its reason. The right version must be verified."""
    right, wrong = versions(body, declarations, stage, size)
    sound, faulty = (verification(right, after, **options) for after in (wavec.optimize(right), wrong))
    assert (sound.verdict, faulty.verdict) == ("verified", "mismatch"), (sound.reason, faulty.reason)
    return faulty.reason
