from django.apps import AppConfig


class LiveConfig(AppConfig):
    name = "energy.live"
    relay_drivers = {"mqtt": "energy.live.commands"}
    jobs = {"backlog": ("energy.live.watch.take_in_backlog", "imports")}
    periodic = {"energy.live.watch.watch": 1, "energy.live.silence.check": 10}
    clock_set = ["energy.live.silence.begin_grace", "energy.live.watch.pull_in_checks"]
    mqtt_listeners = ["energy.live.subscriber.listen"]
    while_serving = {"energy.live.uptime.receiving_http": 2}  # uptime.EVERY_S
