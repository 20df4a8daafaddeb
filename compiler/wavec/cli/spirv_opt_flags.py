"""Turns spirv-opt's flags into those of `wavec opt`, each in its place."""

import re
from collections.abc import Iterable, Sequence

from wavec.cli.files import read_file
from wavec.errors import UsageError
from wavec.records.decoding import NOT_TEXT, UNDECODED, decode_text

PASSES = {
    "-Os": "Os",
    "--ccp": "fold",
    "--cfg-cleanup": "dead-branches",
    "--compact-ids": "compact-ids",
    "--convert-local-access-chains": "sroa",
    "--copy-propagate-arrays": "copy-prop-arrays",
    "--eliminate-dead-branches": "dead-branches",
    "--eliminate-dead-code-aggressive": "adce",
    "--eliminate-dead-const": "adce",
    "--eliminate-dead-functions": "dead-functions",
    "--eliminate-dead-inserts": "vector-dce",
    "--eliminate-dead-variables": "adce",
    "--eliminate-insert-extract": "fold",
    "--eliminate-local-multi-store": "ssa",
    "--eliminate-local-single-block": "local-single-block",
    "--eliminate-local-single-store": "local-single-store",
    "--freeze-spec-const": "freeze-spec-const",
    "--if-conversion": "if-convert",
    "--inline-entry-points-exhaustive": "inline",
    "--legalize-hlsl": "legalize-hlsl",
    "--local-redundancy-elimination": "value-numbering",
    "--loop-fission": "loop-fission",
    "--loop-fusion": "loop-fusion",
    "--loop-invariant-code-motion": "licm",
    "--loop-peeling": "loop-peel",
    "--loop-unroll": "loop-unroll",
    "--loop-unroll-partial": "loop-unroll",
    "--merge-blocks": "merge-blocks",
    "--private-to-local": "private-to-local",
    "--redundancy-elimination": "value-numbering",
    "--scalar-replacement": "sroa",
    "--set-spec-const-default-value": "set-spec-defaults",
    "--simplify-instructions": "fold",
    "--ssa-rewrite": "ssa",
    "--strip-nonsemantic": "strip-nonsemantic",
    "--strip-reflect": "strip-nonsemantic",
    "--trim-capabilities": "trim-capabilities",
    "--vector-dce": "vector-dce",
}
ALWAYS_SO = ("--preserve-bindings", "--preserve-interface", "--preserve-spec-constants")
_PEELING_THRESHOLD = "--loop-peeling-threshold"
_NEEDS_NUMBER = ("--loop-unroll-partial", _PEELING_THRESHOLD)
_TAKES_NUMBER = ("--loop-fission", "--loop-fusion", "--scalar-replacement", *_NEEDS_NUMBER)
_DEFAULTS = "--set-spec-const-default-value"
_CONFIG = "-Oconfig="
_INLINE_COPES = "`inline` does not need it"
_HINTS = {
    "--merge-return": _INLINE_COPES,
    "--wrap-opkill": _INLINE_COPES,
    "--before-hlsl-legalization": "`--legalize-hlsl` allows that by itself",
    "--remove-unused-interface-variables": "`--passes strip-unused` does that, and removes unused bindings too",
    "--skip-validation": "the passes rely on a valid module; `--target-env spv1.6` asks the least of it",
}


def translate(words: Sequence[str]) -> list[str]:
    end = words.index("--") if "--" in words else len(words)
    given = _with_values_attached(words[:end])
    flags = [flag for word in given for flag in (_read_config(word) if word.startswith(_CONFIG) else [word])]
    ours = []
    threshold = ""
    for flag in flags:
        name = flag.partition("=")[0]
        if name == _PEELING_THRESHOLD:
            threshold = _option(flag)
        elif flag not in ALWAYS_SO:
            ours.append(flag)
    # Beside only `-O` and `--passes`, `--strip-debug` runs first, as it always has.
    if any(flag.partition("=")[0] in PASSES for flag in flags) or any(word.startswith(_CONFIG) for word in words):
        ours = ["--passes=", *(_in_our_words(flag, threshold) for flag in ours)]
    return [*ours, *words[end:]]


def unknown_flag(flag: str, known: Iterable[str]) -> UsageError:
    from difflib import get_close_matches

    name = flag.partition("=")[0]
    close = get_close_matches(name, [*PASSES, *ALWAYS_SO, *known], 1, 0.9)
    hint = _HINTS.get(name) or (f"did you mean {close[0]}?" if close else "`wavec opt --help` lists what it has")
    return UsageError(f"wavec has no pass or option {name}; {hint}")


def _with_values_attached(words: Sequence[str]) -> list[str]:
    rest = iter(words)
    return [f"{word}={next(rest, '')}" if word == _DEFAULTS else word for word in rest]


def _in_our_words(flag: str, peeling_threshold: str) -> str:
    name = flag.partition("=")[0]
    if name not in PASSES:
        return "--passes=strip-debug" if flag == "--strip-debug" else flag
    option = _defaults(flag) if name == _DEFAULTS else _option(flag)
    if name == "--loop-peeling":
        option = peeling_threshold
    elif name == "--scalar-replacement":
        option = ""  # Its limit guards spirv-opt's running time. `sroa` has its own.
    return f"--passes={PASSES[name]}{option}"


def _option(flag: str) -> str:
    name, equals, number = flag.partition("=")
    if equals and name not in _TAKES_NUMBER:
        raise UsageError(f"{name} takes no value")
    if (equals or name in _NEEDS_NUMBER) and not (number.isascii() and number.isdigit()):
        raise UsageError(f"{name} needs a whole number, as in {name}=4")
    return equals + number


def _defaults(flag: str) -> str:
    pairs = flag.partition("=")[2].split()
    if not pairs or not all(re.fullmatch(r"\w+:[\w.+-]+", pair) for pair in pairs):
        raise UsageError(f'{_DEFAULTS} needs pairs of an id and a value, as in "1:100 2:0.5", not {" ".join(pairs)!r}')
    return f"<{';'.join(pairs).replace(':', '=')}>"


def _read_config(flag: str) -> list[str]:
    name = flag.removeprefix(_CONFIG)
    lines = decode_text(read_file(name)).splitlines()
    words = [word for line in lines for word in re.findall(r'(?:"[^"]*"|\S)+', line.partition("#")[0])]
    flags = _with_values_attached([word.replace('"', "") for word in words])
    if any(UNDECODED in word for word in flags):
        raise UsageError(f"{name}: {NOT_TEXT}")
    if wrong := [word for word in flags if not word.startswith("-") or word.startswith(_CONFIG)]:
        raise UsageError(f"{name} may hold only flags, and no -Oconfig, but it holds {wrong[0]!r}")
    return flags
