"""Turns a file's contents into a binary module, whichever form it is in."""

from wavec.environment import parse_environment


def is_assembly(name: str) -> bool:
    return name.lower().endswith(".spvasm")


def load_module(name: str, data: bytes, env: str | None) -> bytes:
    return assemble_module(data, env) if is_assembly(name) else data


def assemble_module(data: bytes, env: str | None) -> bytes:
    """The module keeps the version that its text declares if `env` allows it, and else gets the newest of `env`."""
    from wavec.text.assembler import assemble_text
    from wavec.text.header import declared_version

    newest = parse_environment(env).spirv_version
    text = decode_assembly(data)
    return assemble_text(text, min(declared_version(text) or newest, newest))


def decode_assembly(data: bytes) -> str:
    from wavec.text.tokens import error_after

    try:
        return data.decode()
    except UnicodeDecodeError as error:
        message = f"byte {data[error.start]:#04x} is not UTF-8; assembly must be text saved as UTF-8"
        raise error_after(data[: error.start].decode("utf-8-sig"), message) from None
