"""Using the upload pages as a browser would, with the jobs done in between."""

from django.core.files.uploadedfile import SimpleUploadedFile

from energy.history.periods import recorded
from energy.reports.report import report
from tests.homes import work


def send(client, files, slug="home"):
    """Upload one file's content, or several by name. Gives the preview page."""
    files = files if isinstance(files, dict) else {"export.csv": files}
    sent = [SimpleUploadedFile(name, data.encode() if isinstance(data, str) else data) for name, data in files.items()]
    response = client.post(f"/h/{slug}/uploads/", {"file": sent})
    work()
    return client.get(response.url)


def answer(client, page, button="update", file=0, **changes):
    """Change some fields of one file's form, and press a button. Gives the page that follows."""
    shown = {field.html_name: field.value() for form in page.context["forms"] for field in form if field.value()}
    changed = {f"file{file}-{name}": value for name, value in changes.items()}
    response = client.post(
        page.request["PATH_INFO"], shown | changed | (button if isinstance(button, dict) else {button: ""})
    )
    work()
    return client.get(response.url)


def energies(household):
    return {row["name"]: row["energy_wh"] for row in report(household, recorded(household))["appliances"]}
