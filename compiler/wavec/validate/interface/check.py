"""The last layer of the validator."""

from wavec.validate.context import Context


def check_interface(context: Context) -> None:
    pass
