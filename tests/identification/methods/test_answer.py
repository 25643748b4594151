import json
import subprocess
import sys

import numpy as np
import pytest

from households.refusal import Refusal
from identification.methods import circuits
from identification.methods.answer import Identifier, examine
from identification.methods.builtin import load_model
from identification.methods.catalogue import Design, simulated
from identification.methods.families import FAMILY_OF
from identification.methods.verdict import default_verdict
from identification.waveform.simulation import APPLIANCES, Run, as_csv, samples, simulate


def found(*runs, duration_s=0.3, **options):
    runs = [Run(run) if isinstance(run, str) else run for run in runs]
    return examine(as_csv(simulate(runs, duration_s=duration_s, **options)))


def taught(method="wattward", **appliances):
    lessons = [
        (found(*parts.split("+"), seed=seed).load, label) for label, parts in appliances.items() for seed in (1, 2, 3)
    ]
    return Identifier(method, *zip(*lessons, strict=True))


def test_an_entry_has_the_promised_shape():
    entry = taught(vacuum="vacuum").answer(found("heater", Run("vacuum", 0.5), duration_s=2)).entry("a.csv")
    assert json.loads(json.dumps(entry, allow_nan=False)) == entry
    assert (entry["file"], entry["label"], entry["taught"]) == ("a.csv", "vacuum", True)
    assert entry["family"] is entry["family_confidence"] is entry["doubt"] is None
    assert entry["power_w"] == pytest.approx(800, rel=0.02)
    assert entry["candidates"][0] == {"label": "vacuum", "confidence": entry["confidence"]}
    assert [(event["at_s"], event["direction"], event["label"]) for event in entry["events"]] == [
        (pytest.approx(0.5, abs=0.01), "on", "vacuum")
    ]


@pytest.mark.parametrize("name", sorted(set(APPLIANCES) - {"kettle"}))
@pytest.mark.parametrize(("mains_v", "mains_hz"), [(120, 60), (230, 50)])
def test_an_untaught_home_gets_the_right_kind_in_the_top_three_and_no_wrong_label(name, mains_v, mains_hz):
    verdict = Identifier().verdict(found(name, mains_v=mains_v, mains_hz=mains_hz).load)
    assert name in dict(verdict.candidates[:3])
    assert verdict.label in (name, None)
    assert verdict.family in (FAMILY_OF[name], None)


@pytest.mark.parametrize("mains_v", [120, 230])
def test_a_kind_that_the_model_never_saw_gets_its_family_and_still_has_ranked_candidates(mains_v):
    verdict = Identifier().verdict(found("kettle", mains_v=mains_v).load)
    confidences = [confidence for _, confidence in verdict.candidates]
    assert (verdict.label, verdict.family) == (None, "heating element")
    assert verdict.family_confidence > 0.9
    assert "it is named only" in verdict.doubt
    assert len(confidences) >= 3
    assert confidences == sorted(confidences, reverse=True)
    assert sum(confidences) < 1


def verdict_at_230_v(circuit, power_w, filter_uf, seed):
    design = Design("", circuit, 1, (power_w, power_w), filter_uf)
    traits = simulated([design], 1, True, np.random.default_rng(seed))[0]
    va, lag, (*odd, rest) = traits.apparent_va[0], np.radians(traits.lag_deg[0]), traits.distortion[0]
    total = np.hypot(np.linalg.norm(odd), np.hypot(rest, 0.01))
    return default_verdict(load_model(), np.array([va * np.cos(lag), va * np.sin(lag), va / 230, 1, *odd, total, 1]))


def test_a_european_vacuum_with_a_power_control_is_a_motor_and_no_microwave():
    verdicts = [verdict_at_230_v(circuits.phase_controlled_motor, 1200, None, seed) for seed in range(40)]
    assert sum(each.family == "motor or transformer" for each in verdicts) >= 36
    assert not any(each.label == "microwave" for each in verdicts)


def test_a_large_supply_whose_clean_current_leads_is_not_taken_for_a_heating_element():
    verdicts = [verdict_at_230_v(circuits.corrected_supply, 800, (7, 7), seed) for seed in range(40)]
    assert sum(each.family == "heating element" for each in verdicts) <= 4


def reactive(lag, seed=0):
    rows = simulate([], duration_s=0.2, seed=seed)
    rows[:, 2] += np.roll(rows[:, 1], round(lag / (2 * np.pi) * 128)) / 100
    return examine(as_csv(rows)).load


@pytest.mark.parametrize("lag", [-1.5, 1.5])
def test_a_bare_coil_or_capacitor_is_not_sure_because_the_probes_direction_is_unknown(lag):
    verdict = Identifier().verdict(reactive(lag))
    assert verdict.label is verdict.family is None
    assert "which way round" in verdict.doubt


def test_a_taught_capacitor_is_named_with_the_same_probe_and_its_mirror_image_is_not():
    identifier = Identifier("wattward", [reactive(-np.pi / 2)], ["capacitor"])
    assert identifier.verdict(reactive(-np.pi / 2, seed=1)).label == "capacitor"
    assert identifier.verdict(reactive(np.pi / 2, seed=1)).label is None


def test_a_taught_appliance_that_draws_real_power_is_named_through_a_reversed_probe():
    rows = simulate([Run("fridge")], duration_s=0.2, seed=9) * [1, 1, -1]
    assert taught(Cold="fridge").verdict(examine(as_csv(rows)).load).label == "Cold"


def test_taught_appliances_and_mixtures_are_known_again():
    home = {"Tea": "kettle", "Warm": "heater", "Work": "laptop", "Both": "heater+laptop"}
    identifier = taught(**home)
    for label, parts in home.items():
        verdict = identifier.verdict(found(*parts.split("+"), seed=9, rate_hz=15360).load)
        assert (verdict.label, verdict.taught) == (label, True)


def test_a_taught_heater_is_known_on_a_day_of_lower_voltage():
    rows = simulate([Run("heater")], duration_s=0.2, seed=9) * [1, 0.92, 0.92]
    assert taught(Warm="heater", Tea="kettle").verdict(examine(as_csv(rows)).load).label == "Warm"


def test_an_appliance_taught_alone_is_known_when_it_starts_beside_another():
    answer = taught(Work="laptop", Cold="fridge").answer(found("fridge", Run("laptop", 0.5), duration_s=1))
    assert [verdict.label for verdict in answer.event_verdicts] == ["Work"]


@pytest.mark.parametrize("stranger", sorted(set(APPLIANCES) - {"heater"}))
def test_a_stranger_is_not_taken_for_the_only_taught_appliance(stranger):
    verdict = taught(Warm="heater").verdict(found(stranger).load)
    assert verdict.label in (None, stranger)
    assert not verdict.taught


def test_a_taught_name_and_the_same_kind_are_one_candidate():
    candidates = taught(Laptop="laptop").verdict(found("laptop").load).candidates
    assert [label for label, _ in candidates if label.lower() == "laptop"] == ["Laptop"]


def test_a_kind_that_was_taught_is_not_said_to_need_teaching():
    larger = examine(as_csv(simulate([Run("heater")], duration_s=0.3) * [1, 1, 1.11])).load
    own = dict(taught(Warm="heater").verdict(larger).candidates)["Warm"]
    verdict = taught(heater="heater").verdict(larger)
    assert verdict.label is None
    assert f"yours has only {own:.0%}" in verdict.doubt
    assert "once you have taught" not in verdict.doubt


def test_a_published_method_answers_in_the_same_shape():
    verdict = taught("knn", Warm="heater", Work="laptop").verdict(found("laptop").load)
    assert (verdict.label, len(verdict.candidates)) == ("Work", 3)


@pytest.mark.parametrize(("method", "cause"), [("knn", "at least two"), ("magic", "no method called")])
def test_a_method_that_cannot_answer_says_why(method, cause):
    with pytest.raises(Refusal, match=cause):
        Identifier(method)


def test_every_sample_for_the_demo_holds_a_switching():
    assert all(examine(data, name).events for name, data in samples().items())


@pytest.mark.parametrize(("module", "heavy"), [("", "numpy"), (".answer", "sklearn"), (".answer", "tensorflow")])
def test_listing_the_methods_and_using_the_default_import_nothing_heavy(module, heavy):
    check = f"import sys, identification.methods{module}; sys.exit({heavy!r} in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0


@pytest.mark.parametrize("kind", ["half-wave", "alternate cycles"])
def test_a_taught_appliance_is_known_with_its_plug_turned_round(kind):
    cycle = np.arange(6400) / 128
    voltage_v = 325 * np.sin(2 * np.pi * cycle)
    current_a = voltage_v / 50 * (cycle % 1 < 0.5 if kind == "half-wave" else cycle % 2 < 1)
    taught, turned = (examine(as_csv(np.c_[cycle / 50, sign * voltage_v, sign * current_a])).load for sign in (1, -1))
    assert Identifier("wattward", [taught], ["mine"]).verdict(turned).label == "mine"
