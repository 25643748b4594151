from django.apps import AppConfig


class HomeAssistantConfig(AppConfig):
    name = "energy.homeassistant"
    verbose_name = "Home Assistant"
    jobs = {"hub-history": ("energy.homeassistant.filling.fill_job", "imports")}
    listeners = ["energy.homeassistant.listening.listen"]
    followed_entities = ["energy.homeassistant.matching.followed_ids"]
    relay_drivers = {"homeassistant": "energy.homeassistant.relays"}
    media = {"ha_phone": "energy.homeassistant.media.Phone", "ha_event": "energy.homeassistant.media.Event"}
