"""The handler of a chunk of the kind `translate`."""

import threading
from functools import partial

from wavemill.model.errors import MachineError
from wavemill.store.queue.abilities import BUILD, FRONT_END, version_in, versions_in
from wavemill.store.queue.leases import Lease
from wavemill.store.queue.settling import split
from wavemill.store.queue.translating import Translated, settle_translations, waiting_sources
from wavemill_workers.processes.supervisor import Supervisor
from wavemill_workers.work.committing import GIVEN_UP, commit, needs_splitting
from wavemill_workers.work.compile import check_build
from wavemill_workers.work.translate import Translator


def translate_chunk(lease: Lease, supervisor: Supervisor, lost: threading.Event) -> bool:
    if not (waiting := waiting_sources(lease)):
        return False
    if needs_splitting(lease, waiting):
        return split(lease, waiting)
    translator = Translator(lease.database, supervisor, waiting)
    check_build(version_in(lease.needs, BUILD), supervisor.hello().build)
    for choice, version in versions_in(lease.needs, FRONT_END).items():
        if version not in ("", translator.versions[choice]):
            raise MachineError(f"the front end has changed to {translator.versions[choice]} since the run began")
    translated = {}
    for recipe in waiting:
        if lost.is_set():
            return False
        translated[recipe] = Translated(translator.add(GIVEN_UP)) if lease.is_hopeless else translator.translate(recipe)
    by_job = ((waiting[recipe][0], translator.fresh.get(done.key)) for recipe, done in translated.items())
    return commit(lease, partial(settle_translations, lease, waiting, translated, translator.fresh), by_job)
