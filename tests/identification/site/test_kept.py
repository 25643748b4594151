from dataclasses import replace

import numpy as np
import pytest

from households.refusal import Refusal
from identification import kept
from identification.methods.answer import Identifier, examine
from tests.identification.site.captures import switched


def test_a_kept_capture_comes_back_with_its_events_and_every_phase():
    found = examine(switched("fridge"))
    samples = found.capture.voltage_v.shape[1]
    # Full-scale jumps overflow a difference, and an idle phase has no peak to scale by.
    current_a = np.array([found.capture.current_a[0], 50 * (-1.0) ** np.arange(samples), np.zeros(samples)])
    capture = replace(found.capture, voltage_v=np.repeat(found.capture.voltage_v, 3, axis=0), current_a=current_a)
    back = kept.unpack(memoryview(kept.pack(replace(found, capture=capture))))
    for before, after in ((capture.voltage_v, back.capture.voltage_v), (current_a, back.capture.current_a)):
        assert (np.abs(after - before).max(axis=1) <= np.abs(before).max(axis=1) / 65_000).all()
    assert [(event.at_s, event.direction) for event in back.events] == [(e.at_s, e.direction) for e in found.events]
    assert back.load is back.events[0].load
    np.testing.assert_allclose(back.load.current_a, found.load.current_a, atol=1e-6)


def test_a_capture_gets_the_same_answer_without_its_waveforms():
    data = kept.pack(examine(switched("fridge")))
    whole, brief = (Identifier().answer(kept.unpack(data, waveforms=each)).entry("a") for each in (True, False))
    assert brief == whole
    assert whole["events"]


def test_a_capture_from_a_newer_release_is_refused():
    with pytest.raises(Refusal, match="newer"):
        kept.unpack(b"\x02" + kept.pack(examine(switched("fridge")))[1:])
