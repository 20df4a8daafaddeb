"""What every layer exchanges: records, limits and errors.

The records are plain dataclasses so that `wavemill run` need not import pydantic. FastAPI and the HTTP client validate
them at the edge, and their fields are the JSON of both the API and `--json`.
"""
