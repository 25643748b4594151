"""Forms that change only what a person edited."""

from collections.abc import Collection

from django import forms


def keep_newer_changes(form: forms.BaseForm, only: Collection[str] | None = None) -> None:
    """Give each field that was sent back as it was shown its present value, which another tab may have changed.

    Call it once the form's fields and initial values are set.
    """
    names = form.fields if only is None else only
    for name in names:
        form.fields[name].show_hidden_initial = True
    if not form.is_bound:
        return
    data, edited = form.data.copy(), form.changed_data  # type: ignore[attr-defined]
    for bound in (form[name] for name in names):
        present = bound.field.prepare_value(bound.initial)
        text = "" if present is None else str(present)
        if bound.html_initial_name in data and bound.name not in edited:
            data[bound.html_name] = text
        data[bound.html_initial_name] = text
    form.data = data
    del form.changed_data
