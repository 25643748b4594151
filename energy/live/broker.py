"""The site's one MQTT broker, and whose its topics are. Only a site admin can set either."""

from dataclasses import dataclass
from urllib.parse import parse_qsl, unquote, urlsplit

from energy.live.models import BrokerState
from households.models import Household
from households.refusal import Refusal

# For a broker that refuses a subscription to everything under a prefix.
_DEVICE_FILTERS = [f"{root}/#" for root in ("zigbee2mqtt", "shellies", "tele", "stat", "homeassistant")]
_DEVICE_FILTERS += ["+/bridge/state", "+/events/rpc", "+/status/#", "+/online", "+/tele/+", "+/stat/+"]
_DEVICE_FILTERS += ["+/sensor/+/state", "+/binary_sensor/+/state"]


@dataclass(frozen=True)
class Broker:
    host: str
    port: int
    tls: bool
    username: str
    password: str
    owners: dict[str, str]  # the first levels of a topic, or "" for all, and the slug of their household

    @classmethod
    def at(cls, url: str) -> "Broker":
        """From `mqtt://user:password@host:1883?home=zigbee2mqtt,tele&flat=flat`."""
        try:
            parts = urlsplit(url, allow_fragments=False)
            port = parts.port or {"mqtt": 1883, "mqtts": 8883}.get(parts.scheme)
        except ValueError:
            port = None
        if not (port and parts.hostname and parts.scheme in ("mqtt", "mqtts")):
            raise Refusal("Set WATTWARD_MQTT_URL to mqtt://user:password@host:1883, or to mqtts:// for TLS.")
        owners: dict[str, str] = {}
        for name, prefixes in parse_qsl(parts.query.replace("+", "%2B"), keep_blank_values=True):
            for prefix in (each.removesuffix("#").rstrip("/") for each in prefixes.split(",")):
                if "+" in prefix or "#" in prefix:
                    raise Refusal(f"In WATTWARD_MQTT_URL, give the first levels of topics with no wildcard: {prefix}.")
                if owners.setdefault(prefix, Household.slug_for(name)) != Household.slug_for(name):
                    raise Refusal(f"WATTWARD_MQTT_URL gives the topics under {prefix!r} to two households.")
        username, password = unquote(parts.username or ""), unquote(parts.password or "")
        return cls(parts.hostname, port, parts.scheme == "mqtts", username, password, owners)

    @property
    def filters(self) -> list[str]:
        """What to subscribe to. No filter overlaps another, as a broker may then deliver a message twice."""
        prefixes = list(self.owners) or [""]
        outermost = (p for p in prefixes if not any(other != p and _under(p, other) for other in prefixes))
        return [f"{prefix}/#" if prefix else "#" for prefix in outermost]

    def fallback_for(self, refused: str) -> list[str]:
        """Narrower filters for one of `filters`: the owners' prefixes within it, and the devices' usual topics."""
        start = refused.removesuffix("#")
        inner = [f"{prefix}/#" for prefix in self.owners if prefix and prefix.startswith(start)]
        return list(dict.fromkeys([*inner, *(start + each for each in _DEVICE_FILTERS)]))

    def owners_now(self) -> dict[str, Household]:
        """By the first levels of their topics. Where the address names none, the stored owner has every topic."""
        if self.owners:
            households = {each.slug: each for each in Household.objects.filter(slug__in=self.owners.values())}
            return {prefix: households[slug] for prefix, slug in self.owners.items() if slug in households}
        owner = BrokerState.owner_of_topics()
        return {"": owner} if owner else {}

    def prefix_of(self, topic: str) -> str | None:
        """The longest of the owners' prefixes that the topic starts with."""
        return max((prefix for prefix in self.owners or [""] if _under(topic, prefix)), key=len, default=None)


def _under(topic: str, prefix: str) -> bool:
    return not prefix or f"{topic}/".startswith(f"{prefix}/")
