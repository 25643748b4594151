from argparse import ArgumentParser
from typing import Any

from energy.alerts.wording import energy
from energy.history.periods import period
from energy.history.refresh import refresh_household
from energy.money.prices import amount
from energy.reports.report import report
from households.commands import Command as Base
from households.commands import add_period
from households.formats import to_json


class Command(Base):
    help = "Print each appliance's energy, and the alerts, for a period or for all data."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--household", required=True)
        add_period(parser)
        parser.add_argument("--json", action="store_true")

    def handle(self, **options: Any) -> None:
        household = self.household(options["household"])
        refresh_household(household)
        body = report(household, period(household, options["from"], options["to"]))
        self.stdout.write(to_json(body).decode() if options["json"] else "\n".join(_lines(body)))


def _lines(body: dict[str, Any]) -> list[str]:
    if body["from"] is None:
        return [f"{body['household']} has no readings in this period."]
    width = max((len(appliance["name"]) for appliance in body["appliances"]), default=0)
    lines = [f"{body['household']}, {body['from']} to {body['to']}", ""]
    for appliance in body["appliances"]:
        used = "no readings" if appliance["energy_wh"] is None else energy(appliance["energy_wh"])
        exported = f", exported {energy(appliance['export_wh'])}" if appliance["export_wh"] else ""
        cost = "" if appliance["cost"] is None else f"{amount(appliance['cost'], body['currency']):>12}"
        lines.append(f"{appliance['name']:<{width}}  {used:>11}{cost}  {appliance['coverage']:.1%} covered{exported}")
    lines += _total_lines(body["total"] or {}, body["currency"])
    if body["savings"]:
        lines += ["", "What would save most:", *(saving["advice"] for saving in body["savings"])]
    lines += ["", f"Alerts: {len(body['alerts']):,}"]
    return lines + [f"{a['start']}  {a['appliance']}, {a['kind']}: {a['reason']}" for a in body["alerts"]]


def _total_lines(total: dict[str, Any], currency: str) -> list[str]:
    if total.get("energy_wh") is None:
        return []
    drawn = f"Drawn: {energy(total['energy_wh'])}"
    if total["priced_cost"] is not None:
        drawn += f", {amount(total['priced_cost'], currency)}"
        drawn += f" without {energy(total['unpriced_wh'])} that has no price" if total["unpriced_wh"] else ""
    lines = ["", drawn]
    if total["solar_wh"] is not None:
        lines.append(f"Generated: {energy(total['solar_wh'])}")
    if total["export_wh"]:
        earned = "" if total["earned"] is None else f", which earned {amount(total['earned'], currency)}"
        lines.append(f"Exported: {energy(total['export_wh'])}{earned}")
    return lines
