"""From source to SPIR-V."""
