"""The list of commands that `wattward --help` prints."""

from django.core.management import ManagementUtility, get_commands

_GROUPS = {
    "Run it": ("serve", "demo"),
    "Readings": ("import", "appliance", "away", "prices", "report", "export", "train", "token"),
    "Captures": ("identify", "teach", "library"),
    "Look after it": ("backup", "restore", "setup_link", "web", "worker", "scheduler", "mqtt"),
    "Check it": ("test", "evaluate"),
}


class Commands(ManagementUtility):
    """Django's own commands still run, but are kept out of a resident's way."""

    def main_help_text(self, commands_only: bool = False) -> str:
        if commands_only:
            return "\n".join(sorted(get_commands()))
        lines = ["usage: wattward COMMAND [OPTIONS]"]
        for title, names in _GROUPS.items():
            lines += ["", f"{title}:", *(f"  {name:<12}{self.fetch_command(name).help}" for name in names)]
        closing = "`wattward COMMAND --help` gives its options. `wattward help --commands` also lists Django's."
        return "\n".join([*lines, "", closing])
