from households.models import ids  # noqa: F401
from households.models.channels import THRESHOLD_FIELDS, Appliance, Channel, Repair, Room, Sensor
from households.models.jobs import Job, Upload
from households.models.people import Household, Invitation, Membership, Token

__all__ = [
    "THRESHOLD_FIELDS",
    "Appliance",
    "Channel",
    "Household",
    "Invitation",
    "Job",
    "Membership",
    "Repair",
    "Room",
    "Sensor",
    "Token",
    "Upload",
]
