"""The site's own settings, with the traps of the fault tests."""

from energy.site.settings import *  # noqa: F403
from energy.site.settings import INSTALLED_APPS

INSTALLED_APPS = [*INSTALLED_APPS, "tests.faults.traps.Traps"]
