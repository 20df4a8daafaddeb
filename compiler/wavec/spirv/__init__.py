"""The SPIR-V grammar and the binary encoding of single instructions."""
