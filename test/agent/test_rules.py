"""The rules that take hours of an agent's time. test/e2e/runs has the rest, with real agents."""

import random
from itertools import pairwise

from agent import rules
from agent.secrets import Redactor

SPEC = {"deployment": "d", "runId": "r", "maxRestarts": 1}
CRASHED = {"state": "STOPPED", "failure": {"host": 0, "at": 1.0, "message": "It crashed."}}


def advance(control, *hosts, in_phase_for=0, ran_for=0):
    control = {"attempt": 1, "restarts": 0, "cause": None, **control}
    return rules.advance(control, rules.Situation(SPEC, list(hosts), 0, in_phase_for, ran_for))


def test_only_a_long_attempt_that_did_not_hang_resets_the_count():
    def phase_after(cause, hours):
        control = {"phase": "STOPPING", "cause": cause, "restarts": 1}
        return advance(control, rules.Seen(CRASHED, 0, True), ran_for=hours * 3600)["phase"]

    assert [phase_after("crash", 5), phase_after("crash", 7), phase_after("silence", 7)] == [
        "FAILED",
        "PREPARING",
        "FAILED",
    ]


def test_a_lost_host_is_waited_for_20_minutes_and_one_that_boots_for_an_hour():
    def is_stuck(minutes, has_booted):
        return advance({"phase": "PREPARING"}, rules.Seen({}, minutes * 60, has_booted))["isStuck"]

    assert [is_stuck(19, True), is_stuck(21, True), is_stuck(59, False), is_stuck(61, False)] == [
        False,
        True,
        False,
        True,
    ]


def test_restarts_back_off():
    def starts(restarts, seconds):
        ready = rules.Seen({"state": "READY"}, 0, True)
        return (
            advance({"phase": "PREPARING", "restarts": restarts}, ready, in_phase_for=seconds)["phase"]
            == "RUNNING"
        )

    assert [starts(1, 0), starts(3, 19), starts(3, 20), starts(99, 120)] == [True, False, True, True]


def test_a_secret_is_hidden_wherever_the_reads_divide_it():
    chance = random.Random(1)
    for _ in range(3000):
        secrets = ["".join(chance.choices("ab", k=chance.randint(2, 5))) for _ in range(2)]
        text = "".join(chance.choices(["a", "b", "-", *secrets], k=12)).encode()
        cuts = sorted({0, len(text), *chance.sample(range(len(text)), 4)})
        redactor = Redactor(secrets)
        shown = b"".join(redactor.feed(text[start:end]) for start, end in pairwise(cuts))
        shown += redactor.feed(b"")
        assert not any(secret.encode() in shown for secret in secrets), (secrets, text, shown)
        assert shown.count(b"-") == text.count(b"-")
