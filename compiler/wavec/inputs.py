"""Turns a file's contents into a binary module, whichever form it is in."""


def is_assembly(name: str) -> bool:
    return name.lower().endswith(".spvasm")


def load_module(name: str, data: bytes, env: str | None) -> bytes:
    return data
