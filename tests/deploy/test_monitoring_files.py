"""Prometheus's and Grafana's files. test_stack.py puts their queries to a running service."""

import re

import yaml

from support import tools
from tests.deploy import compose, manual, prometheus
from tests.deploy.dockerfile import ROOT


def test_promtool_accepts_the_configuration_and_the_rules_pass_their_cases():
    tools.run("promtool", "check", "config", prometheus.FOLDER / "prometheus.yml")
    tools.run("promtool", "test", "rules", prometheus.FOLDER / "alerts.test.yml")


def test_every_alert_is_seen_to_fire_and_is_documented():
    groups = yaml.safe_load((prometheus.FOLDER / "alerts.test.yml").read_text())["tests"]
    fired = {case["alertname"] for group in groups for case in group.get("alert_rule_test", ()) if "exp_alerts" in case}
    documented = set(re.findall(r"`(Wavemill\w+)`", manual.section("Alerts")))
    assert fired == documented == {alert["alert"] for alert in prometheus.alerts()}


def test_the_files_name_each_other_and_the_compose_services():
    grafana = ROOT / "deploy/grafana"
    (source,) = yaml.safe_load((grafana / "datasources/prometheus.yml").read_text())["datasources"]
    assert {panel["datasource"]["uid"] for panel in prometheus.panels()} == {source["uid"]}
    (job,) = yaml.safe_load((prometheus.FOLDER / "prometheus.yml").read_text())["scrape_configs"]
    for address in (source["url"].removeprefix("http://"), *job["static_configs"][0]["targets"]):
        host, port = address.split(":")
        assert f":{port}/" in compose.services()[host]["healthcheck"]["test"][-1]
    (provider,) = yaml.safe_load((grafana / "dashboards/provider.yml").read_text())["providers"]
    home = compose.services()["grafana"]["environment"]["GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH"]
    assert home.startswith(provider["options"]["path"])
    assert (grafana / home.removeprefix("/etc/grafana/provisioning/")).is_file()
