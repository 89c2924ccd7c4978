INSTALLED_APPS = ["django_shop"]
DATABASES = {"default": {"ENGINE": "django.db.backends.postgresql", "NAME": "shop"}}
DATABASES["default"]["TEST"] = {"TEMPLATE": "idmint_template"}
