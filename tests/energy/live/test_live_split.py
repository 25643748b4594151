import numpy as np

from energy.demo.fast_simulation import STEP_S, appliances_w
from energy.history.models import SplitDay
from energy.history.periods import recorded
from energy.history.split import upkeep
from energy.history.split.channels import shown_estimates
from energy.live import watch
from energy.series.spans import DAY_S
from households.roles import Role
from tests.feeds import lines, report, send
from tests.homes import store_power, work


def test_a_live_meter_is_split_by_a_worker_within_a_quarter_hour_and_never_in_a_request(household, writer, clock):
    first = clock.now // DAY_S - 2
    mains_w = np.concatenate([sum(appliances_w(first + day).values()) for day in range(3)]).round()

    def place(second):
        return (second - first * DAY_S) // STEP_S

    store_power(household, "Mains", mains_w[: place(clock.now)], first * DAY_S, STEP_S, role=Role.GRID)
    report(writer)
    assert not SplitDay.objects.exists()
    for _ in range(36):
        readings = [(STEP_S, watts) for watts in mains_w[place(clock.now) : place(clock.now + 60)]]
        clock.now += 60
        send(writer, lines("Mains", clock.now - 60, *readings, step_s=STEP_S, shape="power,appliance={}"))
        watch.watch()
        upkeep.sweep()
        work()
        assert clock.now - recorded(shown_estimates(household).get(kind="fridge"))[1] <= 900
    assert household.jobs.filter(kind="split").count() == 1
