import json
import logging
import re

import pytest

from wavemill.config.logs import configure_logging

HOSTILE = "a\n2026-01-01T00:00:00Z [error] forged\r\x1b[2J\u2028\udc80"


@pytest.fixture
def written(monkeypatch, capsys):
    def written(log_format):
        monkeypatch.setattr(logging.root, "handlers", [])
        configure_logging(log_format)
        log = logging.getLogger("wavemill.test")
        log.info("run of %s", HOSTILE, extra={"run_id": 4, "job_id": 17, "project": HOSTILE})
        logging.getLogger("some_library").info("chatter")
        try:
            raise ValueError(HOSTILE)
        except ValueError:
            log.exception("it broke")
        return capsys.readouterr().err.splitlines()

    yield written
    logging.captureWarnings(False)
    for package in ("wavemill", "wavemill_workers"):
        logging.getLogger(package).setLevel(logging.NOTSET)


def test_json_is_one_object_a_line(written):
    first, second = map(json.loads, written("json"))
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT[\d:.]+Z", first.pop("timestamp"))
    ids = {"run_id": 4, "job_id": 17, "project": HOSTILE}
    assert first == {"event": f"run of {HOSTILE}", "level": "info", "logger": "wavemill.test", **ids}
    assert (second["level"], second["event"]) == ("error", "it broke")
    assert second["exception"].endswith(f"ValueError: {HOSTILE}")


def test_text_shows_the_ids_and_no_user_can_start_a_line(written):
    first, second, *traceback = lines = written("text")
    assert re.fullmatch(r"\S+Z \[info\] run of a\\n.* job_id=17 project='a\\n.*' run_id=4", first)
    assert "[error] it broke" in second
    assert "    ValueError: a" in traceback
    assert all(line.startswith("    ") for line in traceback)
    assert all(line.isprintable() for line in lines)
