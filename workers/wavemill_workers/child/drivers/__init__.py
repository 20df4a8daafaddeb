"""The child that has a Vulkan driver compile modules, and reads its statistics."""
