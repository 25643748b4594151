"""The report in plain text: in full for the command, and in brief for the weekly message."""

from datetime import datetime, timedelta
from typing import Any

from energy.alerts.wording import energy, power
from energy.money.currency import amount
from energy.reports.difference.explaining import NOT_A_CHANGE
from households.roles import Role

COMPARISONS = {"previous": "the period before", "year_before": "a year before"}
_MOST_APPLIANCES, _MOST_ALERTS = 5, 10


def signed_amount(cost: float, currency: str) -> str:
    return f"{'+' * (cost > 0)}{amount(cost, currency)}"


def signed_energy(energy_wh: float) -> str:
    """To the 10 Wh in which the parts of a difference add up."""
    return f"{'+' * (energy_wh > 0)}{energy_wh / 1000:,.2f} kWh"


def days_of(period: dict[str, Any]) -> tuple[datetime, datetime]:
    """Instants in the first and the last day of anything with `from` and `to`."""
    return datetime.fromisoformat(period["from"]), datetime.fromisoformat(period["to"]) - timedelta(seconds=1)


def costs_of(alert: dict[str, Any], currency: str) -> str:
    """The sentences that follow an alert's reason, each after a space. There are none without a price."""
    sentences = {"cost": " That cost {}.", "yearly_cost": " It would cost about {} a year."}
    return "".join(sentences[key].format(amount(alert[key], currency)) for key in sentences if alert[key] is not None)


def in_full(body: dict[str, Any]) -> list[str]:
    if body["from"] is None:
        return [f"{body['household']} has no readings in this period."]
    width = max((len(appliance["name"]) for appliance in body["appliances"]), default=0)
    lines = [f"{body['household']}, {body['from']} to {body['to']}", ""]
    lines += [f"{row['name']:<{width}}  {_channel(row, body['currency'])}" for row in body["appliances"]]
    lines += ["", *_totals(body)]
    for name, words in COMPARISONS.items():
        if difference := body["differences"][name]:
            lines += ["", f"Against {words}: {_change(difference, body['currency'])}"]
            lines += [f"  {_part(part, body['currency'])}" for part in difference["parts"]]
    if body["savings"]:
        lines += ["", "What would save most:", *(_saving(saving, body["currency"]) for saving in body["savings"])]
    lines += ["", _alert_count(body)]
    lines += [_alert(alert, body["currency"]) for alert in body["alerts"]]
    return [*lines, *_watched(body)]


def in_brief(body: dict[str, Any]) -> list[str]:
    def figure(entry: dict[str, Any]) -> str:
        cost = "" if entry["cost"] is None else f" ({amount(entry['cost'], body['currency'])})"
        return energy(entry["energy_wh"]) + cost

    lines, total = ["There were no readings last week."], body["total"]
    if total and total["energy_wh"] is not None:
        change, verb = body["weeks"]["change"], "Drawn" if total["export_wh"] or total["solar_wh"] else "Used"
        lines = [f"{verb}: {figure(total)}" + ("" if change is None else f", {change:+.0%} on the week before")]
        used = [row for row in body["appliances"] if row["energy_wh"] and row["role"] == Role.APPLIANCE]
        used.sort(key=lambda row: -row["energy_wh"])
        lines += [f"  {row['name']}: {'about ' * row['estimated']}{figure(row)}" for row in used[:_MOST_APPLIANCES]]
        lines += _solar(total, body["currency"])
    lines += ["", _alert_count(body), *(f"  {alert['headline']}" for alert in body["alerts"][:_MOST_ALERTS])]
    lines += _watched(body)
    return lines + [f"\n{_saving(saving, body['currency'])}" for saving in body["savings"][:1]]


def _channel(row: dict[str, Any], currency: str) -> str:
    used = "no readings" if row["energy_wh"] is None else energy(row["energy_wh"])
    cost = "" if row["cost"] is None else f"{amount(row['cost'], currency):>12}"
    verb = {Role.SOLAR: "generated", Role.BATTERY: "discharged"}.get(row["role"], "exported")
    given = f", {verb} {energy(row['export_wh'])}" if row["export_wh"] else ""
    role = row["role"] or "waits for a role, and is not counted"
    return f"{used:>11}{cost}  {row['coverage']:.1%} covered{given} ({role}{', estimated' * row['estimated']})"


def _totals(body: dict[str, Any]) -> list[str]:
    total, currency = body["total"] or {}, body["currency"]
    if total.get("energy_wh") is None:
        return ["Nothing that counts has readings in this period."]
    drawn = f"Drawn: {energy(total['energy_wh'])}"
    if total["priced_cost"] is not None:
        drawn += f", {amount(total['priced_cost'], currency)}"
        drawn += f" without {energy(total['unpriced_wh'])} that has no price" if total["unpriced_wh"] else ""
    lines = [drawn, *_solar(total, currency)]
    if total["to_pay"] is not None:
        standing = amount(total["priced_standing_charge"] or 0, currency)
        lines.append(f"To pay: {amount(total['to_pay'], currency)}, with {standing} standing charge")
    if ahead := body["forecast"]:
        cost = "" if ahead["to_pay"] is None else f", {amount(ahead['to_pay'], currency)}"
        lines.append(f"Estimate for the bill to {days_of(ahead)[1]:%Y-%m-%d}: {energy(ahead['energy_wh'])}{cost}")
    return lines + ([f"Always on: {power(body['always_on']['power_w'])}"] if body["always_on"] else [])


def _solar(total: dict[str, Any], currency: str) -> list[str]:
    lines = []
    if total["solar_wh"] is not None:
        own = "" if total["self_used_wh"] is None else f", of which {energy(total['self_used_wh'])} was used at home"
        lines.append(f"Generated: {energy(total['solar_wh'])}{own}")
    if total["export_wh"]:
        earned = "" if total["earned"] is None else f", which earned {amount(total['earned'], currency)}"
        lines.append(f"Exported: {energy(total['export_wh'])}{earned}")
    return lines


def _change(entry: dict[str, Any], currency: str) -> str:
    cost = "" if entry["cost"] is None else f"{signed_amount(entry['cost'], currency)}, "
    return cost + signed_energy(entry["energy_wh"])


def _part(part: dict[str, Any], currency: str) -> str:
    return f"{part['label']}: {_change(part, currency)}" + " (neither a saving nor a rise)" * (
        part["kind"] in NOT_A_CHANGE
    )


def _saving(saving: dict[str, Any], currency: str) -> str:
    gain = energy(saving["yearly_wh"]) if saving["yearly_cost"] is None else amount(saving["yearly_cost"], currency)
    return f"{saving['advice']} That would save about {gain} a year."


def _alert(alert: dict[str, Any], currency: str) -> str:
    state = "" if alert["state"] == "open" else f" ({alert['state']})"
    reason = alert["reason"] + costs_of(alert, currency)
    return f"{alert['start']}  {alert['appliance']}, {alert['kind']}{state}: {reason}"


def _alert_count(body: dict[str, Any]) -> str:
    if not body["alerts"] and not body["watched"]["checked"]:
        return "Alerts: nothing could be checked."
    return f"Alerts: {len(body['alerts']):,}"


def _watched(body: dict[str, Any]) -> list[str]:
    checked, gaps = body["watched"]["checked"], body["watched"]["gaps"]
    lines = ["", "Watched for:", *(f"  {what}" for what in checked)] if checked else []
    return lines + (["", "Not watched:", *(f"  {gap['what']}. {gap['why']}" for gap in gaps)] if gaps else [])
