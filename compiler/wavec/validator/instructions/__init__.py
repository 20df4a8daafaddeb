"""The rules for the operands and the result of each ordinary instruction."""
