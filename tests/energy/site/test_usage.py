import re

from django.core.management import get_commands


def test_the_help_describes_every_command_of_wattward_and_none_of_djangos(site):
    own = {name for name, app in get_commands().items() if app.startswith(("energy", "households", "identification"))}
    own.remove("work")  # only a worker starts it
    assert set(re.findall(r"^  (\w+) +[A-Z]", site.run("--help").stdout, re.MULTILINE)) == own
    assert "migrate" in site.run("help", "--commands").stdout.split()
