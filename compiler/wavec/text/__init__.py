"""Assembly text: the assembler and the disassembler."""
