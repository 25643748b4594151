"""Settings, all from the environment; docs/configuration.md lists the variables."""

import json
import logging
import os
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import dj_database_url

from energy.site.environment import address, parsed, whole_number
from energy.site.folders import data_dir, stored_secret_key
from households.refusal import Refusal

env = os.environ.get

DATA_DIR = data_dir()
SECRET_KEY = env("WATTWARD_SECRET_KEY") or stored_secret_key(DATA_DIR)
DEBUG = False

# households.site_address says which address links in emails use.
_site = address("WATTWARD_URL", "http", "https", default=env("WATTWARD_LISTENING_AT", "http://127.0.0.1:8000"))
SITE_URL, SITE_URL_IS_SET = _site.geturl().rstrip("/"), bool(env("WATTWARD_URL"))
OTHER_HOSTS = env("WATTWARD_ALLOWED_HOSTS", "").replace(",", " ").split()
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", _site.hostname or "localhost", *OTHER_HOSTS]
CSRF_TRUSTED_ORIGINS = [f"{_site.scheme}://{_site.netloc}"]
PROXIES = whole_number("WATTWARD_PROXIES", 0, least=0)
if _site.scheme == "https":
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_HOST = _site.netloc
    SECURE_HSTS_SECONDS = 365 * 86_400
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

# How many, in how many seconds.
RATE_LIMITS = {
    "logins": (10, 900),  # to one account from one address
    "logins by address": (100, 900),
    "logins by name": (100, 900),
    "resets by email": (5, 3600),
    "resets by address": (20, 3600),
    "bad links": (20, 900),
    "bad tokens": (30, 60),
    "token requests": (whole_number("WATTWARD_TOKEN_REQUESTS_A_MINUTE", 60_000), 60),
}
METRICS_TOKEN = env("WATTWARD_METRICS_TOKEN", "")

INSTALLED_APPS = [
    "energy.site",
    "households",
    "identification",
    "energy.series",
    "energy.alerts",
    "energy.presence",
    "energy.history",
    "energy.imports",
    "energy.reports",
    "energy.live",
    "energy.cnn",
    "energy.money",
    "energy.notifications",
    "energy.switching",
    "energy.homeassistant",
    "energy.dashboard",
    "energy.operations",
    "energy.demo",
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "energy.operations.middleware.front.Front",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.middleware.common.CommonMiddleware",
    "energy.operations.middleware.sizes.BodySizes",
    "energy.operations.middleware.resending.ActOnce",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "energy.operations.middleware.rates.RateLimits",
]
ROOT_URLCONF = "energy.site.urls"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
LANGUAGE_CODE = "en-gb"
USE_I18N = False

SQLITE_LOG_BYTES = 2**22
DATABASES: dict[str, Any] = {
    "default": parsed("DATABASE_URL", dj_database_url.parse, "like postgres://user:password@host/database")
    if env("DATABASE_URL")
    else {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": DATA_DIR / "wattward.sqlite3",
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",
            "timeout": 60,
            # energy.site.database.checkpoint says why automatic checkpoints are off.
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA wal_autocheckpoint=0;"
            f"PRAGMA journal_size_limit={SQLITE_LOG_BYTES}; PRAGMA secure_delete=ON",
        },
    }
}
DATABASES["default"] |= {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
if env("DATABASE_URL"):
    if "postgresql" not in DATABASES["default"]["ENGINE"]:
        raise Refusal("DATABASE_URL must name a PostgreSQL database. Leave it unset for SQLite.")
    DATABASES["default"].setdefault("OPTIONS", {}).setdefault("connect_timeout", 5)

REDIS_URL = address("REDIS_URL", "redis", "rediss").geturl()
QUEUE_FILE = DATA_DIR / "queue.sqlite3"
PULSE_DIR = DATA_DIR / "pulses"
JOB_LEASE_S = whole_number("WATTWARD_JOB_LEASE_S", 30)
JOB_ATTEMPTS = 3

# The wheel holds templates/ and static/ inside the package; a checkout has them beside it.
_package = Path(__file__).resolve().parents[1]
_assets = _package if (_package / "templates").is_dir() else _package.parent
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_assets / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
FORM_RENDERER = "energy.site.forms.Renderer"
STATIC_URL = "/static/"
STATICFILES_DIRS = [_assets / "static"]
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 600
MEDIA_ROOT = DATA_DIR / "files"
FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_TEMP_DIR = DATA_DIR / "incoming"  # /tmp is often in memory
FILE_UPLOAD_TEMP_DIR.mkdir(mode=0o700, exist_ok=True)
LARGEST_UPLOAD_BYTES = whole_number("WATTWARD_LARGEST_UPLOAD_MB", 8192) * 2**20
DATA_UPLOAD_MAX_NUMBER_FILES = 2000
DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000
STORAGES = {
    "default": {
        "BACKEND": env("WATTWARD_STORAGE_BACKEND") or "django.core.files.storage.FileSystemStorage",
        "OPTIONS": parsed("WATTWARD_STORAGE_OPTIONS", lambda text: {**json.loads(text)}, "a JSON object", "{}"),
    },
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "style-src": ["'self'", "'unsafe-inline'"],  # Plotly writes style attributes
        "img-src": ["'self'", "data:", "blob:"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
    }
}

LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "login"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]

_mail = address("WATTWARD_EMAIL_URL", "smtp", "smtp+tls", "smtps")
EMAIL_CONFIGURED = bool(_mail.hostname)
EMAIL_BACKEND = f"django.core.mail.backends.{'smtp' if EMAIL_CONFIGURED else 'dummy'}.EmailBackend"
EMAIL_USE_SSL, EMAIL_USE_TLS = _mail.scheme == "smtps", _mail.scheme == "smtp+tls"
EMAIL_HOST, EMAIL_PORT = _mail.hostname or "", _mail.port or (465 if EMAIL_USE_SSL else 587 if EMAIL_USE_TLS else 25)
EMAIL_HOST_USER, EMAIL_HOST_PASSWORD = unquote(_mail.username or ""), unquote(_mail.password or "")
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = env("WATTWARD_EMAIL_FROM") or "Wattward <wattward@localhost>"

# Each is NAME=URL. Apprise does its own networking, so only the operator can add one.
APPRISE_TARGETS = env("WATTWARD_APPRISE_TARGETS", "").split()
WEBHOOK_ALLOWED_NETWORKS = env("WATTWARD_WEBHOOK_ALLOWED_NETWORKS", "").replace(",", " ").split()

MQTT_URL = env("WATTWARD_MQTT_URL", "")

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "households.rest.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["households.rest.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "households.paging.Pages",
    "DEFAULT_SCHEMA_CLASS": "households.api_schema.HouseholdSchema",
    "EXCEPTION_HANDLER": "households.rest.handle_exception",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Wattward",
    "VERSION": "1",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "ENUM_NAME_OVERRIDES": {"MonthEnum": "energy.money.models.MONTH_CHOICES"},
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "validatorUrl": None},
}

_levels = logging.getLevelNamesMapping()
_level = parsed("WATTWARD_LOG_LEVEL", lambda name: _levels[name.upper()], "DEBUG, INFO, WARNING or ERROR", "INFO")
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"()": "energy.site.logs.Formatter"}},
    "filters": {"repeats": {"()": "energy.site.logs.OnceAMinute"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain", "filters": ["repeats"]}},
    "root": {"handlers": ["stderr"], "level": max(_level, logging.WARNING)},
    "loggers": {
        # Other libraries stay at WARNING: below it they print what they send, secrets and readings too.
        **{name: {"level": _level} for name in ("energy", "households", "identification")},
        "django": {"level": "WARNING"},
        "django.request": {"level": "ERROR"},
    },
}
CELERY_APP = "energy.site.celery.app"
