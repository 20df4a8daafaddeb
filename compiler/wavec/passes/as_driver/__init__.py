"""What a driver does to a module before it selects instructions. Only the copy that is measured goes through this.

The rules are those of RADV and NIR in Mesa 22.3. The copy need not stay valid SPIR-V, and nothing ever runs it.
"""
