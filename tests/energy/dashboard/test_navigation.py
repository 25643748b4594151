import re

from energy.dashboard.navigation import SETTINGS


def links(client, path, within="main"):
    part = re.search(rf"<{within}\b.*?</{within}>", client.get(path).text, re.S)[0]
    return {text: url for url, text in re.findall(r'<a [^>]*?href="([^"]+)"[^>]*>([^<]+)</a>', part)}


def test_the_sidebar_has_six_entries(admin):
    assert list(links(admin, "/h/home/", "nav")) == ["Overview", "Alerts", "Bills", "Presence", "Uploads", "Settings"]


def test_each_page_under_settings_leads_back_and_keeps_settings_marked(admin):
    found = links(admin, "/h/home/setup/")
    for entry in (entry for group in SETTINGS.values() for entry in group):
        page = admin.get(found[entry.title]).text
        assert '<a class="back" href="/h/home/setup/">' in page
        assert 'aria-current="page">Settings<' in page


def test_settings_offers_a_resident_only_what_opens(resident):
    found = links(resident, "/h/home/setup/")
    assert "Notifications" in found
    assert {resident.get(url).status_code for url in found.values()} == {200}
