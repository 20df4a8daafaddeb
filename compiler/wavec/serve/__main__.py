"""`python -m wavec.serve`: a child that needs nothing but wavec. A wheel that is a toolchain runs as this."""

from wavec.serve.compiler import KINDS, answer, serve_as_compiler

serve_as_compiler(KINDS, answer)
