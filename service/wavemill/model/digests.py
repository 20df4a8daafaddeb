"""Modules and results are addressed by content."""

import hashlib

DIGEST_PATTERN = "^[0-9a-f]{64}$"


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
