"""How every form is drawn."""

from django.forms import BoundField
from django.forms.renderers import DjangoTemplates
from django.utils.safestring import SafeString


class _Field(BoundField):
    def label_tag(self, *args: object, **kwargs: object) -> SafeString:
        self.form.label_suffix = ""
        return super().label_tag(*args, **kwargs)  # type: ignore[arg-type]


class Renderer(DjangoTemplates):
    """Labels stand above their fields, where a colon is only noise."""

    bound_field_class = _Field
