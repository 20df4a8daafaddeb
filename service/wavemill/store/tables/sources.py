"""GLSL and HLSL sources, and their permutations."""
