import os

INSTALLED_APPS = ["django_shop"]
DATABASES = {"default": {"ENGINE": "django.db.backends.postgresql", "NAME": "shop"}}
if os.environ["SET_UP"] != "Public":
    DATABASES["default"]["TEST"] = {"TEMPLATE": "idmint_template"}
