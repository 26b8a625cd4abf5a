"""Group Policy's refresh, against the real service and the real clock."""

import time

import pytest

from tests.support.lab import POLICY
from tools import dlls
from tools.wine import wait_until


@pytest.fixture
def policy(agent):
    yield lambda name, value: agent.call("set_value", POLICY, name, value)
    agent.call("set_value", POLICY, "mode", "patch")
    agent.call("delete_key", POLICY)


def test_a_refresh_and_a_restart_inside_it_widen_nothing_and_a_removal_counts_in_the_end(lab, agent, policy):
    lab.put("a.dll", dlls.dll())
    policy("mode", "audit")
    lab.start()
    agent.call("delete_key", POLICY)
    time.sleep(4)
    lab.kill()
    lab.start()
    time.sleep(4)
    assert (lab.ask("status")["mode"], lab.state("a.dll")) == ("audit", "needs-patch")
    lab.wait_for("a.dll", "patched", seconds=55)


def test_an_exclusion_outlasts_a_refresh_but_not_a_reload(lab, agent, policy):
    lab.put(r"frozen\a.dll", dlls.dll())
    policy("exclude", ["frozen"])
    lab.start()
    agent.call("delete_key", POLICY)
    policy("clear_aslr", 0)
    time.sleep(4)
    assert dlls.has_defect(lab.path(r"frozen\a.dll"))
    lab.ask("reload")
    lab.wait_for(r"frozen\a.dll", "patched", seconds=5)


def test_a_value_that_is_set_applies_within_seconds(lab, policy):
    lab.start()
    policy("mode", "audit")
    wait_until(lambda: lab.ask("status")["mode"] == "audit", seconds=10)


def test_an_unknown_value_is_reported_and_only_a_near_miss_forces_audit_mode(lab, policy):
    lab.put("a.dll", dlls.dll())
    policy("from_a_newer_nvpe", 1)
    lab.start()
    lab.ask("reload")
    lab.wait_for("a.dll", "patched", seconds=10)
    status = lab.ask("status")
    assert not status["problems"] and "from_a_newer_nvpe" in status["warnings"][0]
    assert "from_a_newer_nvpe" in lab.events(307)[0]
    policy("excludes", ["frozen"])
    lab.ask("reload")
    lab.write("b.dll", dlls.dll())
    lab.wait_for("b.dll", "needs-patch")
    assert 'misspelling of "exclude"' in lab.ask("status")["audit_reason"]


def test_an_account_is_looked_up_without_holding_up_the_start(lab):
    lab.put("a.dll", dlls.dll())
    lab.wine.put(lab.settings, lab.settings_text() + b"act_as = 'nobody-at-all'\n")
    lab.start()
    assert "cannot be found" in lab.ask("status")["roots"][0]["problem"]
    lab.write(lab.settings, lab.settings_text() + b"act_as = 'Administrators'\n")
    lab.wait_for("a.dll", "patched")
