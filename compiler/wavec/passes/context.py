"""What every pass is given."""

from wavec.ir.module import Module


class PassContext:
    def __init__(self, module: Module) -> None:
        self.module = module
