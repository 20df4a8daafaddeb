"""Find and read `wavemill.toml`."""

import tomllib
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from wavemill.errors import RequestError
from wavemill.gate.policy import Policy

_NAME = "wavemill.toml"


def load_policy(given: str | None) -> Policy:
    """With no path given, the nearest file from the current folder up to the root of its repository."""
    path = _nearest() if given is None else Path(given)
    if path is None:
        return Policy()
    try:
        data = path.read_bytes()
        text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
        policy = TypeAdapter(Policy).validate_python(tomllib.loads(text))
        policy.check()
    except OSError as error:
        raise RequestError(f"cannot read {path}: {error.strerror}") from error
    except ValidationError as error:
        raise RequestError(f"{path}: {_first_fault(error)}") from error
    except (ValueError, RecursionError, RequestError) as error:
        raise RequestError(f"{path}: {error}") from error
    return policy


def _nearest() -> Path | None:
    for folder in (Path.cwd(), *Path.cwd().parents):
        if (folder / _NAME).exists():
            return folder / _NAME
        if (folder / ".git").exists():
            break
    return None


def _first_fault(error: ValidationError) -> str:
    fault = error.errors()[0]
    key = ".".join(str(part) for part in fault["loc"] if part != "Threshold")
    known = {
        "unexpected_keyword_argument": "there is no such key",
        "dataclass_type": "it must be a table" + ", such as { percent = 5 }, or false" * key.startswith("thresholds"),
    }
    return f"{key}: {known.get(fault['type'], fault['msg'])}"
