"""What the client, the store and the workers must agree on about GLSL and HLSL. docs/sources.md is the manual."""
