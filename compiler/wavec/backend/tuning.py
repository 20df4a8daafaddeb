"""Internal switches, with which benchmarks and tests measure what an optimisation of the back end is worth."""

from contextvars import ContextVar
from typing import Final

SPLITS_ADDRESSES: Final = ContextVar("splits_addresses", default=True)
COMBINES_ACCESSES: Final = ContextVar("combines_accesses", default=True)
