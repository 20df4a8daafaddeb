"""The edits that the reducer tries. None need keep what the shader computes, and none uses a pass."""
