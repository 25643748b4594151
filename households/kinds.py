"""What sort of thing an appliance or a presence sensor is."""

import re
from enum import StrEnum


class Kind(StrEnum):
    TV = "tv"
    LAPTOP = "laptop"
    DESKTOP = "desktop"
    LAMP = "lamp"
    FAN = "fan"
    AIR_CONDITIONER = "air_conditioner"
    HEATER = "heater"
    IRON = "iron"
    OVEN = "oven"
    KETTLE = "kettle"
    MICROWAVE = "microwave"
    COFFEE_MAKER = "coffee_maker"
    DISHWASHER = "dishwasher"
    WASHING_MACHINE = "washing_machine"
    DRYER = "dryer"
    FRIDGE = "fridge"
    FREEZER = "freezer"
    WATER_HEATER = "water_heater"
    CAR_CHARGER = "car_charger"
    HEAT_PUMP = "heat_pump"
    PUMP = "pump"
    MAINS = "mains"
    OTHER = "other"

    @property
    def label(self) -> str:
        return {Kind.TV: "TV", Kind.MAINS: "Whole-house meter"}.get(self, self.replace("_", " ").capitalize())

    @property
    def needs_presence(self) -> bool:
        return self in _ATTENDED


class Sense(StrEnum):
    """What a presence channel's 1 and 0 mean."""

    OCCUPIED = "occupied"  # a statement of fact, taken literally
    PRESENCE = "presence"  # a sensor that also sees people who keep still
    MOTION = "motion"  # 0 only says that nothing moved
    PERSON = "person"  # one resident's phone


_ATTENDED = {
    *(Kind.TV, Kind.LAPTOP, Kind.DESKTOP, Kind.LAMP, Kind.FAN, Kind.AIR_CONDITIONER),
    *(Kind.HEATER, Kind.IRON, Kind.OVEN, Kind.KETTLE, Kind.MICROWAVE),
}

# The first match wins, so a phrase stands above the words in it: "dish washer" above "washer".
_NAMES = (
    (Kind.DRYER, r"heat ?pump (tumble |clothes )?dr[yi]er"),
    (Kind.HEAT_PUMP, r"heat ?pump|[ag]shp|mini ?split|w(ä|ae?)rmepumpe|warmtepomp|v[aä]rmepumpe?|pompe [aà] chaleur"),
    (Kind.PUMP, r"\w*pump(en?)?|\w*pompe?|sump|circulator"),
    (Kind.OTHER, r"router|server|nas|solar|hair ?dr[yi]er"),
    # These are meant to run for hours with nobody there, whatever else their names say.
    (Kind.OTHER, r"aquarium|fish ?tank|terrarium|pond|pool|grow|security|radon|furnace|extender|slow ?cooker"),
    (Kind.WATER_HEATER, r"(hot )?water ?heater|hot ?water|boiler|immersion|geyser"),
    (Kind.DISHWASHER, r"dish ?washer|geschirrsp\w+|sp[uü]e?lmaschine|vaatwasser|lave vaisselle"),
    (Kind.LAMP, r"\w*lamp(e|en)?|light|lighting|bulb|licht"),
    (Kind.WASHING_MACHINE, r"washing( ?machine)?|washer|waschmaschine|wasmachine|lave linge"),
    (Kind.DRYER, r"(tumble ?)?dr[yi]er|\w*trockner|\w*droger"),
    (Kind.FRIDGE, r"fridge\w*|refrigerator|k[uü]e?hlschrank|koelkast|frigo"),
    (Kind.FREEZER, r"freezer|deep ?freeze|gefrier\w+|vriezer|cong[eé]lateur"),
    (Kind.MICROWAVE, r"microwave|mikrowelle|magnetron"),
    (Kind.KETTLE, r"\w*kettle|wasserkocher|waterkoker|bouilloire"),
    (Kind.COFFEE_MAKER, r"coffee\w*|espresso|kaffee\w*|koffie\w*"),
    (Kind.FAN, r"hood|extractor"),
    (Kind.OVEN, r"oven|stove|cooker|cooktop|hob|hot ?plate|range|grill|toaster|(air ?)?fryer|backofen|herd"),
    (Kind.IRON, r"iron(ing)?|straightener|curler|b[uü]e?geleisen|strijkijzer"),
    (Kind.AIR_CONDITIONER, r"air ?con\w*|a ?c(?! (power|in|out|charg))|klima\w*|airco"),
    (Kind.HEATER, r"(space|fan)?heater|radiator|heizl[uü]e?fter|kachel"),
    (Kind.FAN, r"fan|exhaust|ventilator"),
    (Kind.LAPTOP, r"laptop|notebook|macbook"),
    (Kind.DESKTOP, r"desktop|computer|pc|workstation|imac"),
    (Kind.TV, r"(\w*room|smart)?tv|television|telly|entertainment|projector|fernseher"),
    (Kind.MAINS, r"mains|grid|aggregate|whole (house|home)|smart ?meter|main (panel|meter)"),
    (Kind.MAINS, r"^(main|total|house|home)( (total|house|home|usage|power|consumption))*$"),
    # Below the meter, since a charger often measures the grid too.
    (Kind.CAR_CHARGER, r"(car|vehicle|tesla|level) ?charg\w+|ev|evse|evcharger|electric (car|vehicle)|^car$"),
    (Kind.CAR_CHARGER, r"wall ?(box|connector)|charge ?point|zappi|easee|ladestation|laadpaal|laddbox"),
)


def guess_kind(name: str) -> Kind:
    """The kind that a name such as `sensor.livingRoomTV2_power` suggests."""
    words = " ".join(re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).casefold()
    return next((kind for kind, pattern in _NAMES if re.search(rf"\b({pattern})s?\b", words)), Kind.OTHER)
