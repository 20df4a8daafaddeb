from wavec.validate.context import Context


def check_debug_info(context: Context) -> None:
    pass
