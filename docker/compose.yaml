# Copy example.env to .env and fill it in first. docs/administration.md has the steps.

x-wattward: &wattward
  build:
    context: ..
    dockerfile: docker/Dockerfile
  init: true
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  tmpfs: [/tmp]
  volumes: ["data:/data"]
  environment:
    DATABASE_URL: postgres://wattward:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in docker/.env}@postgres/wattward
    REDIS_URL: redis://redis
    WATTWARD_SECRET_KEY: ${WATTWARD_SECRET_KEY:?Set WATTWARD_SECRET_KEY in docker/.env}
    WATTWARD_URL: ${WATTWARD_URL:-}
    WATTWARD_ALLOWED_HOSTS: ${WATTWARD_ALLOWED_HOSTS:-}
    WATTWARD_APPRISE_TARGETS: ${WATTWARD_APPRISE_TARGETS:-}
    WATTWARD_EMAIL_FROM: ${WATTWARD_EMAIL_FROM:-}
    WATTWARD_EMAIL_URL: ${WATTWARD_EMAIL_URL:-}
    WATTWARD_INCEPTION_DIR: ${WATTWARD_INCEPTION_DIR:-}
    WATTWARD_JOB_LEASE_S: ${WATTWARD_JOB_LEASE_S:-}
    WATTWARD_LARGEST_UPLOAD_MB: ${WATTWARD_LARGEST_UPLOAD_MB:-}
    WATTWARD_LOG_LEVEL: ${WATTWARD_LOG_LEVEL:-}
    WATTWARD_METRICS_TOKEN: ${WATTWARD_METRICS_TOKEN:-}
    WATTWARD_MQTT_URL: ${WATTWARD_MQTT_URL:-}
    WATTWARD_PROXIES: ${WATTWARD_PROXIES:-}
    WATTWARD_STORAGE_BACKEND: ${WATTWARD_STORAGE_BACKEND:-}
    WATTWARD_STORAGE_OPTIONS: ${WATTWARD_STORAGE_OPTIONS:-}
    WATTWARD_TOKEN_REQUESTS_A_MINUTE: ${WATTWARD_TOKEN_REQUESTS_A_MINUTE:-}
    WATTWARD_WEBHOOK_ALLOWED_NETWORKS: ${WATTWARD_WEBHOOK_ALLOWED_NETWORKS:-}
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}
  # A worker or the scheduler touches a file named after its container every five seconds.
  healthcheck:
    test: ["CMD-SHELL", 'find "$$WATTWARD_DATA_DIR/pulses" -name "*@$$(uname -n)" -mmin -1 | grep -q .']
    interval: 30s
    start_period: 120s

services:
  web:
    <<: *wattward
    command: [wattward, web, --bind, "0.0.0.0:8000"]
    ports: ["${WATTWARD_PUBLISH:-127.0.0.1:8000}:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 30s
      start_period: 120s

  quick:
    <<: *wattward
    command: [wattward, worker, quick]

  imports:
    <<: *wattward
    command: [wattward, worker, imports]

  models:
    <<: *wattward
    command: [wattward, worker, models]

  scheduler:
    <<: *wattward
    command: [wattward, scheduler]

  mqtt:
    <<: *wattward
    command: [wattward, mqtt]
    profiles: [mqtt]
    healthcheck: {disable: true}

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: wattward
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in docker/.env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=wattward]
      interval: 5s
      start_period: 60s

  # It keeps nothing: the database is the record of work, and lost messages are sent again.
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  data:
  postgres:
