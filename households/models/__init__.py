from households.models import ids  # noqa: F401
from households.models.channels import THRESHOLD_FIELDS, Appliance, Channel, Repair, Room, Sensor
from households.models.jobs import Job, Upload
from households.models.people import FormerMember, Household, Invitation, Membership, Token
from households.models.site import SiteAddress

__all__ = [
    "THRESHOLD_FIELDS",
    "Appliance",
    "Channel",
    "FormerMember",
    "Household",
    "Invitation",
    "Job",
    "Membership",
    "Repair",
    "Room",
    "Sensor",
    "SiteAddress",
    "Token",
    "Upload",
]
