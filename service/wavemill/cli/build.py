"""What `wavemill run` does for a build system: say little, list what was read, and remember what was seen."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass

from wavemill.cli.diagnostics import from_here
from wavemill.cli.progress import Messages
from wavemill.client import unchanged
from wavemill.client.backend import Backend
from wavemill.client.batch import Batch
from wavemill.client.embedding import check_embed_name
from wavemill.client.outputs import Written, write_if_changed
from wavemill.config.drivers import installed_drivers
from wavemill.config.home import embedded_database
from wavemill.config.observations import Observations, observed, observing, still_hold
from wavemill.inputs import disk
from wavemill.inputs.discovery import Inputs
from wavemill.inputs.selection import EXPECTED_SKIPS
from wavemill.inputs.sources.front_end import choice_for, front_end_versions
from wavemill.model.depfiles import empty_rules, escaped, rule
from wavemill.model.digests import digest_of
from wavemill.model.errors import RequestError
from wavemill.model.requests import SkippedFiles
from wavemill.model.runs import Run
from wavemill.reports.run_summary import not_optimised_lines, subgroup_size_lines
from wavemill.store.standing import standing_run


@dataclass(frozen=True, kw_only=True)
class Build:
    output: str | None = None
    quiet: bool = False
    depfile: str | None = None
    depfile_target: str | None = None
    embed: str | None = None
    embed_name: str | None = None

    def __post_init__(self) -> None:
        if self.embed not in (None, "c"):
            raise RequestError(f"--embed takes c, not {self.embed!r}")
        if self.embed and self.output is None:
            raise RequestError("--embed needs -o")
        if self.embed_name is not None and not self.embed:
            raise RequestError("--embed-name needs --embed")
        if self.embed_name is not None:
            check_embed_name(self.embed_name)
        if self.depfile is not None and self.output is None and not self.depfile_target:
            raise RequestError("--depfile needs -o or --depfile-target")
        if self.depfile_target is not None and self.depfile is None:
            raise RequestError("--depfile-target needs --depfile")

    @property
    def embedded_as(self) -> str | None:
        return self.embed and (self.embed_name or "shaders")

    @contextmanager
    def watching(self) -> Iterator[None]:
        with observing() if self.quiet or self.depfile is not None else nullcontext():
            if self.quiet:
                unchanged.installation()
            yield

    def write_depfile(self, observations: Observations, inputs: Inputs, written: Written) -> None:
        """With no target, as when every shader has failed, the earlier file stays."""
        targets = [self.depfile_target] if self.depfile_target else written.targets()
        if self.depfile is None or not targets:
            return
        own = set(map(os.path.abspath, written.digests))
        files = sorted(set(observations.paths(disk.input_content)) - own)
        # A stamp that alone stands for the modules is out of date too if one of them is deleted or changed.
        is_stamp = not self.embed and own.isdisjoint(map(os.path.abspath, targets))
        modules = sorted(map(os.path.abspath, written.modules)) if is_stamp else []
        paths = [from_here(path) for path in (*files, *sorted(_searched_folders(observations, inputs)), *modules)]
        try:
            if os.path.realpath(self.depfile) in map(os.path.realpath, [*files, *written.digests]):
                raise ValueError("it is an input or an output")
            data = os.fsencode(rule(" ".join(map(escaped, targets)), paths) + empty_rules(paths))
            os.makedirs(os.path.dirname(self.depfile) or os.curdir, exist_ok=True)
            write_if_changed(self.depfile, data)
            written.digests[self.depfile] = digest_of(data)
        except (OSError, ValueError) as error:
            written.problems.append(f"cannot write {self.depfile}: {getattr(error, 'strerror', error)}")


def _searched_folders(observations: Observations, inputs: Inputs) -> Iterator[str]:
    """A folder's time changes when it gains a shader. Hidden ones, such as `.git`, change for other reasons."""
    roots = [root.rstrip(os.sep) + os.sep for root in inputs.given]
    for folder in observations.paths(disk.entries):
        if any(f"{folder}/".startswith(root) and "/." not in folder[len(root) - 1 :] for root in roots):
            yield folder


def not_to_be_missed(backend: Backend, run: Run, inputs: Inputs) -> Iterator[str]:
    """What only the summary would tell, though the build is short of a shader or wrong without it."""
    for files in _unexpected_skips(inputs):
        others = f" and {files.count - 1:,} more" if files.count > 1 else ""
        yield f"skipped {files.example}{others}: {files.reason}"
    summary = backend.summarize(run.id)
    yield from not_optimised_lines(summary)
    yield from subgroup_size_lines(summary)


def _unexpected_skips(inputs: Inputs) -> list[SkippedFiles]:
    return [files for files in inputs.skipped if files.reason not in EXPECTED_SKIPS]


def observe_tools(inputs: Inputs) -> None:
    """Before they are used, so that one that is replaced during the run counts as changed."""
    choices = {choice_for(source.options.language or "", source.options.front_end) for source in inputs.sources}
    observed(front_end_versions)(sorted(filter(None, choices)))
    observed(installed_drivers)()


def look_again(observations: Observations, batch: Batch, inputs: Inputs, output: str | None) -> None:
    """Outputs that land in a searched folder, as with `run . -o out`, should not cost the next run its short cut."""

    def essence(found: Inputs) -> object:
        return found.files, found.sources, found.notes, _unexpected_skips(found)

    try:
        if not still_hold(observations.of(disk.entries)):
            observations.forget(disk.entries)
            with closing(batch.find(output)) as again:
                observations.is_reliable &= essence(again) == essence(inputs)
    except (OSError, RequestError):
        observations.is_reliable = False


def remember(observations: Observations, batch: Batch, run: Run, written: Written, messages: Messages) -> None:
    """After a run in which all went well."""
    if batch.options.toolchain is not None:  # Another compiler may read any file.
        return
    for path, digest in written.digests.items():
        observations.add(disk.content, [path], digest)
    standing = observed(standing_run)(embedded_database(), run.project, run.commit)
    if standing and standing[0] == run.id and observations.is_reliable:
        unchanged.remember(observations, messages.lines)
