"""Forms that change only what a person edited."""

from django import forms


def keep_newer_changes(form: forms.BaseForm) -> None:
    """Give each field that was sent back as it was shown its present value, which another tab may have changed.

    Call it once the form's fields and initial values are set.
    """
    for field in form.fields.values():
        field.show_hidden_initial = True
    if not form.is_bound:
        return
    data, edited = form.data.copy(), form.changed_data  # type: ignore[attr-defined]
    for bound in form:
        present = bound.field.prepare_value(bound.initial)
        text = "" if present is None else str(present)
        if bound.html_initial_name in data and bound.name not in edited:
            data[bound.html_name] = text
        data[bound.html_initial_name] = text
    form.data = data
    del form.changed_data
