"""Which frame a node takes next."""

import pytest

from head_body_pose.io.messages.pairing import PATIENCE
from head_body_pose.ros.worker import Job, Load, next_job


def answered(odometry_period, delay, cost):
    """The frames of 5 s at 30 Hz that a thread gets to, and the longest that one of them waited."""
    now, done, waits = 0.0, [], []

    def job(stamp):
        reported = -(-stamp // odometry_period) * odometry_period + delay
        return Job(print, lambda: now >= reported, arrival=stamp)

    jobs = [job(number / 30) for number in range(150)]
    while jobs:
        if chosen := next_job([one for one in jobs if one.arrival <= now], now):
            done.append(chosen)
            waits.append(now - chosen.arrival)
            jobs = jobs[jobs.index(chosen) + 1 :]
        now += cost if chosen else 0.005
    return len(done), max(waits[:-1])  # the last has no newer one to give way to


@pytest.mark.parametrize(("period", "delay"), [(0.1, 0), (0.2, 0), (0.2, 0.12), (0.02, 9)])
def test_waiting_for_odometry_drops_no_frame(period, delay):
    count, longest = answered(period, delay, cost=0.02)
    assert count == 150
    assert longest < PATIENCE + 0.03


@pytest.mark.parametrize(("period", "longest"), [(0.001, 0.11), (0.2, 0.55)])
@pytest.mark.parametrize("cost", [0.05, 0.3])
def test_a_slow_thread_skips_frames_and_lets_no_backlog_grow(period, longest, cost):
    count, waited = answered(period, 0, cost)
    assert count * cost > 0.75 * 5  # it is seldom idle
    assert waited < longest


def test_work_is_put_off_until_frames_fit_their_time_and_no_longer():
    load, factors = Load(), []
    for frame in range(300):
        load.arrived(frame / 30)
        seconds = 0.01 + (0.04 if frame < 150 else 0.01) / load.factor
        load.took(seconds, is_behind=seconds > 0.03)
        factors.append(load.factor)
    assert max(0.01 + 0.04 / factor for factor in factors[20:150]) < 1 / 30
    assert max(factors) < 2.5
    assert factors[-1] == 1
