"""Questions to the git repository of the current folder. Each answer is None or empty if there is none."""

import os
import subprocess


def git(*arguments: str) -> str | None:
    """What the command printed, without the last line break."""
    try:
        done = subprocess.run(["git", "--no-optional-locks", *arguments], capture_output=True, check=True)
    except (OSError, ValueError, subprocess.CalledProcessError):
        return None
    return os.fsdecode(done.stdout).removesuffix("\n") or None


def resolve_revision(spelling: str) -> str | None:
    return git("rev-parse", "--verify", "--quiet", "--end-of-options", f"{spelling}^{{commit}}")


def current_branch() -> str | None:
    return git("branch", "--show-current")


def remote_default_branch() -> str | None:
    """A clone of one branch may take that one for the default, so it has no say."""
    name = git("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD")
    if name is None or "*" not in (git("config", "--get-all", "remote.origin.fetch") or ""):
        return None
    return name.removeprefix("refs/remotes/origin/")


def first_parent(revision: str) -> str | None:
    """From the commit's own text, which has it even in a shallow clone."""
    header = (git("cat-file", "commit", revision) or "").partition("\n\n")[0]
    return next((line.removeprefix("parent ") for line in header.split("\n") if line.startswith("parent ")), None)


def history(start: str, limit: int) -> list[str]:
    """The commit and its ancestors, nearest first."""
    listing = git("rev-list", "--parents", f"--max-count={10 * limit}", "--end-of-options", start, "--") or ""
    parents = {commit: rest for commit, *rest in map(str.split, listing.splitlines())}
    nearest_first, seen = [start], {start}
    for commit in nearest_first:
        nearest_first += [parent for parent in parents.get(commit, ()) if parent not in seen]
        seen.update(parents.get(commit, ()))
    return nearest_first[:limit]


def line_between(start: str, end: str) -> list[str]:
    """From a commit to its descendant, by first parents where those lead there. Empty if it is no descendant."""
    listing = git("rev-list", "--parents", "--ancestry-path", f"{start}..{end}", "--") or ""
    parents = {commit: rest for commit, *rest in map(str.split, listing.splitlines())}
    line = [end] if end in parents else []
    while line and line[-1] != start:
        line.append(next(parent for parent in parents[line[-1]] if parent in parents or parent == start))
    return line[::-1]


def merged_lines(parent: str, commit: str) -> list[list[str]]:
    """To each of the commit's other parents, from where it left this one's history."""
    tips = [tip for tip in (git("rev-parse", f"{commit}^@") or "").split() if tip != parent]
    forks = ((git("merge-base", parent, tip), tip) for tip in tips)
    return [line_between(fork, tip) for fork, tip in forks if fork and fork != tip]


def commit_field(commit: str, placeholder: str) -> str:
    """One of those of `git log --format`, such as `s` for the subject."""
    return git("log", "-1", "--no-show-signature", f"--format=%{placeholder}", commit, "--") or ""
