import pytest
from bs4 import BeautifulSoup
from django.http import HttpResponse
from django.urls import include, path

from households.access import household_page
from households.refusal import Refusal

ROW = """<details><form method="post"><input type="hidden" name="row" value="{}">
<input name="name" value="stored"><textarea name="note">stored</textarea><input type="password" name="password">
<select name="room"><option value="1" selected>Hall</option><option value="2">Loft</option></select>
<input type="checkbox" name="day" value="mon" checked><input type="checkbox" name="day" value="tue">
<button name="action" value="save">Save</button></form></details>"""
ELSEWHERE = '<form method="post" action="/other/"><input type="hidden" name="row" value="2"><input name="name"></form>'


@household_page()
def refusing(request, household):
    if request.method == "POST":
        raise Refusal("No.")
    return HttpResponse(ROW.format(1) + ROW.format(2) + ELSEWHERE)


urlpatterns = [path("h/<str:slug>/refusing/", refusing), path("", include("energy.site.urls"))]


def refused(client, page, fields):
    response = client.post(page, fields, headers={"Referer": f"http://testserver{page}"}, follow=True)
    return BeautifulSoup(response.text, "html.parser")


@pytest.mark.urls(__name__)
def test_the_form_that_was_refused_and_no_other_keeps_what_was_typed_but_for_a_password(resident):
    text = '</textarea>"><b>é'
    typed = {"row": 2, "name": text, "note": text, "room": 2, "day": "tue", "password": "hush", "action": "save"}
    page = refused(resident, "/h/home/refusing/", typed)
    untouched, form, elsewhere = page.select("form")
    assert [each["value"] for each in form.select("[name=name], [selected], [checked]")] == [text, "2", "tue"]
    assert (form.textarea.text.strip(), form.parent.has_attr("open"), page.b) == (text, True, None)
    assert [each["value"] for each in untouched.select("[name=name], [selected], [checked]")] == ["stored", "1", "mon"]
    assert not elsewhere.select("[name=name][value]")
    assert "hush" not in str(page)
    assert "Loft" in (again := resident.get("/h/home/refusing/").text)
    assert "é" not in again


def test_a_mistyped_name_keeps_the_tick_beside_it(admin):
    page = refused(admin, "/h/home/data/", {"name": "Hone", "accounts": "on"})
    assert "nothing was deleted" in page.select_one("[role=alert]").text
    assert page.select_one("#name")["value"] == "Hone"
    assert page.select_one("[name=accounts]").has_attr("checked")
