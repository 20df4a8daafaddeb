"""How a long measurement ends when its chunk has gone to another worker."""


class LeaseLostError(Exception):
    pass
