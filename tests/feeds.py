"""Live readings sent through the real routes."""


def lines(name, start, *stretches, step_s=1, shape="W,domain=sensor,entity_id={}"):
    """A reading each step. Each stretch is (seconds, value); None sends nothing."""
    values = [value for seconds, value in stretches for _ in range(seconds // step_s)]
    return [f"{shape.format(name)} value={v} {start + i * step_s}" for i, v in enumerate(values) if v is not None]


def send(client, lines):
    reply = client.post("/influx/write?precision=s", "\n".join(lines), content_type="text/plain")
    assert reply.status_code == 204, reply.content
    return reply


def report(client, slug="home", **period):
    return client.get(f"/api/v1/households/{slug}/report/", period).json()
