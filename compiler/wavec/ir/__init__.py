"""The SSA form that every part of the compiler works on, with its reader and writer."""
