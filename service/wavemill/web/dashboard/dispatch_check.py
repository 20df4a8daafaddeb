"""Whether work can reach the workers, without holding a page up for as long as a silent broker would."""

from concurrent.futures import ThreadPoolExecutor

from wavemill.dispatch import Dispatcher
from wavemill.dispatch.keeper import LocalDispatcher
from wavemill.model.errors import UnavailableError

_PATIENCE_SECONDS = 2

_CHECKS = ThreadPoolExecutor(1, "dispatch-check")


def dispatch_trouble(dispatcher: Dispatcher) -> str | None:
    """In words that name no address. The dispatcher logs the cause."""
    check = _CHECKS.submit(dispatcher.check)
    try:
        check.result(_PATIENCE_SECONDS)
    except (UnavailableError, TimeoutError):
        check.cancel()
        if isinstance(dispatcher, LocalDispatcher):
            return "The server's own workers have stopped, and it is starting new ones."
        return "The broker (Redis) is down or does not answer, so idle workers hear of no work until it is back."
    return None
