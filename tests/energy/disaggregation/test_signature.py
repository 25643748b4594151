import numpy as np

from energy.disaggregation.candidates import RUN, Candidates, candidates
from energy.disaggregation.inventory import estimates, inventory
from energy.disaggregation.signature import Signature
from energy.disaggregation.targets import DAY_SLOTS, MARGIN_SLOTS, TARGETS, WINDOW_SLOTS
from households.kinds import Kind

KETTLE = TARGETS.index(Kind.KETTLE)


def boils(*described):
    """Each is its sureness, its rise and its fall."""
    return np.array([(KETTLE, 10 * n, 10 * n + 4, 4, sure, steps) for n, (sure, *steps) in enumerate(described)], RUN)


def signature_of(daily_w):
    noise = np.random.default_rng(0).normal(1, 0.02, len(daily_w))
    return Signature.of(boils(*((0.95, w, w) for w in daily_w * noise)), np.arange(len(daily_w)))


def test_a_run_is_judged_by_whether_it_has_the_homes_own_step():
    runs = boils((0.8, 2100, 2100), (0.4, 3000, 2950), (0.4, 4200, 3020), (0.8, 4200, 2100), (0.4, 4200, 2100))
    home = inventory({day: boils((0.98, 3000, 3000)) for day in range(5)}, 5 * 86_400)
    found = Candidates(runs, np.full((len(TARGETS), DAY_SLOTS), 2000, np.float16))
    watts = estimates(5, found, home, np.full(DAY_SLOTS, 5000, np.float32))[Kind.KETTLE]
    assert (watts[runs["start"]] > 0).tolist() == [False, True, True, True, False]


def test_one_run_is_no_signature():
    assert signature_of(np.array([2400])) == Signature()


def test_a_signature_holds_through_a_year_of_varying_voltage():
    assert len(signature_of(np.full(365, 2400)).steps_w) == 1


def test_a_new_kettle_is_followed_and_the_old_ones_runs_stay_its_own():
    signature, old, new = signature_of(np.repeat([3000, 2200], 60)), boils((0.9, 3000, 3000)), boils((0.9, 2200, 2200))
    assert [signature.likeness(runs, day)[0] for day in (-5, 55, 66, 200) for runs in (old, new)] == [
        *(1, -1) * 2,
        *(-1, 1) * 2,
    ]


def test_a_runs_steps_are_its_own_though_the_meter_is_slow_and_another_load_is_on():
    mains_w, at = np.full(6 * WINDOW_SLOTS, 150, np.float32), 6 * (MARGIN_SLOTS + 1000)
    mains_w[at - 600 : at + 600] += 400
    mains_w[at + 7 : at + 43] += 2800
    runs = candidates(np.repeat(mains_w.reshape(-1, 12).mean(axis=1), 12)).runs
    assert runs["steps_w"][runs["target"] == KETTLE].tolist() == [[2800, 2800]]
