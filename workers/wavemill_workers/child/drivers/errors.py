"""It stands alone so that reading a module does not load Vulkan's registry."""


class DriverError(Exception):
    """Why there are no figures, in words for the user."""
