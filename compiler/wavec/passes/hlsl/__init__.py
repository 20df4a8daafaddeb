"""Legalisation: from what HLSL front ends emit to what Vulkan takes."""
