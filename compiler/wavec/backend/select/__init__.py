"""Instruction selection: from SPIR-V to a wave program on virtual registers."""
