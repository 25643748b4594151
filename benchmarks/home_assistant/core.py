"""Runs the real Home Assistant core on loopback, under its own Python: `core.py FOLDER PORT`.

It loads no integration that looks at the network. The devices and the phone are simulated, from FOLDER/home.json.
On the first start it records that file's past states, and writes a long-lived token to FOLDER/token.
"""

import asyncio
import json
import logging
import sys
from datetime import timedelta
from pathlib import Path
from types import MappingProxyType

from homeassistant import auth, bootstrap, config_entries, core, core_config, loader
from homeassistant.helpers import area_registry, device_registry, entity_registry, recorder
from homeassistant.setup import async_setup_component

COMPONENTS = "homeassistant http auth api websocket_api recorder history sensor config energy automation"
AUTOMATION = {"use_blueprint": {"path": "wattward/alert.yaml", "input": {"alert_actions": [], "clear_actions": []}}}
for when in ("alert", "clear"):
    AUTOMATION["use_blueprint"]["input"][f"{when}_actions"].append(
        {"event": "blueprint_ran", "event_data": {"when": when, "subject": "{{ subject }}", "kind": "{{ kind }}"}}
    )


async def run(folder: Path, port: int) -> None:
    first, home = not (folder / "token").exists(), json.loads((folder / "home.json").read_text())
    if first:
        (folder / ".storage").mkdir()
        http = {"version": 1, "key": "http", "data": {"server_host": ["127.0.0.1"], "server_port": port}}
        (folder / ".storage/http").write_text(json.dumps(http))
    hass = core.HomeAssistant(str(folder))
    hass.config.skip_pip = True
    loader.async_setup(hass)
    config = {"recorder": {}, "automation": [AUTOMATION | {"id": "wattward"}]}
    hass.config_entries = config_entries.ConfigEntries(hass, config)
    await bootstrap.async_load_base_functionality(hass)
    await core_config.async_process_ha_core_config(hass, {"time_zone": "UTC", "currency": "EUR"})
    hass.auth = await auth.auth_manager_from_config(hass, [], [])
    recorder.async_initialize_recorder(hass)
    for component in COMPONENTS.split():
        if not await async_setup_component(hass, component, config):
            raise SystemExit(f"Home Assistant could not set up {component}")
    simulate_devices(hass)
    running = asyncio.create_task(hass.async_run())
    if first:
        await register(hass, home["entities"])
        for row in range(0, len(home["past"]), 200):  # one commit of them all would take many minutes
            for at_s, entity_id, state in home["past"][row : row + 200]:
                hass.states.async_set(entity_id, state, home["entities"][entity_id]["attributes"], timestamp=at_s)
            await recorder.get_instance(hass).async_block_till_done()
    for entity_id, entity in home["entities"].items():
        hass.states.async_set(entity_id, entity["state"], entity["attributes"])
    if first:
        user = await hass.auth.async_create_user("Admin", group_ids=["system-admin"])
        key = await hass.auth.async_create_refresh_token(
            user, None, "Wattward", token_type="long_lived_access_token", access_token_expiration=timedelta(days=1)
        )
        (folder / "token").write_text(hass.auth.async_create_access_token(key))
    await running


async def register(hass: core.HomeAssistant, entities: dict) -> None:
    # A device must belong to some integration's entry, and the sun's needs nothing.
    entry = config_entries.ConfigEntry(
        **{"domain": "sun", "title": "Simulated", "source": "user", "version": 1, "minor_version": 1},
        **{"data": {}, "options": {}, "unique_id": None, "subentries_data": None},
        discovery_keys=MappingProxyType({}),
    )
    await hass.config_entries.async_add(entry)
    devices = device_registry.async_get(hass)
    devices.async_get_or_create(config_entry_id=entry.entry_id, identifiers={("mobile_app", "1")}, name="Pixel")
    for entity_id, entity in entities.items():
        if name := entity.get("device"):
            device = devices.async_get_or_create(config_entry_id=entry.entry_id, identifiers={("sun", name)}, name=name)
            if area := entity.get("area"):
                devices.async_update_device(
                    device.id, area_id=area_registry.async_get(hass).async_get_or_create(area).id
                )
            domain, object_id = entity_id.split(".")
            entity_registry.async_get(hass).async_get_or_create(
                *(domain, "sun", entity_id),
                suggested_object_id=object_id,
                device_id=device.id,
                config_entry=entry,
                entity_category=entity.get("category") and entity_registry.EntityCategory(entity["category"]),
            )


def simulate_devices(hass: core.HomeAssistant) -> None:
    @core.callback
    def turn_off(call: core.ServiceCall) -> None:
        for entity_id in call.data["entity_id"]:
            hass.states.async_set(entity_id, "off", hass.states.get(entity_id).attributes)

    @core.callback
    def ring(call: core.ServiceCall) -> None:
        hass.bus.async_fire("phone_rang", dict(call.data))

    hass.services.async_register("switch", "turn_off", turn_off)
    hass.services.async_register("notify", "mobile_app_pixel", ring)


if __name__ == "__main__":
    logging.basicConfig(level=logging.WARNING)
    asyncio.run(run(Path(sys.argv[1]), int(sys.argv[2])))
