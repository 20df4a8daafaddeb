"""Failures of a whole request. A shader that fails is a result, not one of these."""


class WavemillError(Exception):
    """Carries a message that is fit to show to the user."""


class RequestError(WavemillError):
    """The request is wrong, and will be wrong again if repeated."""


class TooLargeError(RequestError):
    """The request is past a stated limit."""


class ForbiddenError(WavemillError):
    """The operator has not allowed it, or the token is missing or wrong."""


class NotFoundError(WavemillError):
    """There is no such run, job, output, toolchain, comparison or baseline."""


class UnavailableError(WavemillError):
    """A database, broker, server or worker cannot do its part."""
