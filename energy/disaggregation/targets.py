"""The appliances that are told apart in the mains, and the steps in which that is done."""

from energy.series.spans import DAY_S
from households.kinds import Kind

# Each is on while its mean over a slot is above this. A home's fridges and freezers count as one.
ON_ABOVE_W = {Kind.FRIDGE: 50, Kind.KETTLE: 1000, Kind.MICROWAVE: 200, Kind.DISHWASHER: 10, Kind.WASHING_MACHINE: 20}
TARGETS = tuple(ON_ABOVE_W)

SAMPLE_S = 5  # the network reads means over this
SLOT_S = 30  # and answers for each of these
SAMPLES_A_SLOT = SLOT_S // SAMPLE_S
COARSEST_STEP_S = 60

# A UTC day is split at a time, with four hours in view on each side.
DAY_SLOTS = DAY_S // SLOT_S
MARGIN_SLOTS = 480
WINDOW_SLOTS = DAY_SLOTS + 2 * MARGIN_SLOTS
