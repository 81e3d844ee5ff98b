import json
import re

import pytest
from browser import PATH, chromium
from playwright.sync_api import expect
from serving import TOKEN

pytestmark = pytest.mark.skipif(not PATH, reason="needs Chromium on the PATH")
expect.set_options(timeout=20_000)

MARKUP = '<img src=x onerror="document.title=1"><script>document.title=2</script>'
VITALS = "Her heart rate is eighty two. Her temperature is thirty seven point five."
VISIT = (
    "Doctor: This is gout. Start prednisolone 30 mg daily. You don't need an MRI.\nPatient: My left foot is swollen."
)


@pytest.fixture(scope="module")
def browser(spoken):
    microphone = ("--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream")
    with chromium(*microphone, f"--use-file-for-fake-audio-capture={spoken(VITALS)}%noloop") as started:
        yield started


@pytest.fixture
def opened(browser, service):
    """Opens the page. Any script error, or any request to another host, fails the test."""
    pages, faults = [], []

    def opened(**device):
        page = browser.new_context(timezone_id="America/New_York", **device).new_page()
        page.on("pageerror", faults.append)
        page.on("request", lambda sent: service.url in sent.url or faults.append(sent.url))
        page.goto(f"{service.url}#token={TOKEN}")
        pages.append(page)
        return page

    yield opened
    for page in pages:
        page.context.close()
    assert faults == []


def press(page, name):
    (page.get_by_role("dialog") if page.get_by_role("dialog").count() else page).get_by_role(
        "button", name=name, exact=True
    ).click()


def start(page, task="Flowsheet", patient="77"):
    page.get_by_role("navigation").get_by_role("link", name="New draft").click()
    page.get_by_role("radio", name=re.compile(f"^{task}")).check()
    page.get_by_label("Patient id").fill(patient)


def drafted(page, text, task="Flowsheet"):
    start(page, task)
    page.get_by_label("Transcript").fill(text)
    press(page, "Make the draft")
    expect(page.get_by_role("heading", level=1)).to_contain_text("Patient 77")
    return page


def entry(page, text):
    return page.locator(".entry").filter(has_text=text)


def test_from_dictation_to_signed_export_with_markup_staying_text(opened, ehr, fhir_faults):
    page = opened()
    start(page, patient="browser")
    page.get_by_label("Transcript").fill(
        f"Hello 😀. Pulse 82. Resps 160. On nasal cannula. Temp was 39 last night.\n{MARKUP}"
    )
    expect(page.get_by_label("Heard so far")).to_contain_text("Heart rate: 82")
    press(page, "Make the draft")
    expect(page.get_by_label("What was said")).to_contain_text(MARKUP)
    assert (page.title(), page.locator("main img, main script").count(), TOKEN in page.url) == ("clinscribe", 0, False)

    entry(page, "Heart rate").click()
    expect(page.locator("mark.chosen")).to_have_text("Pulse 82")
    expect(entry(page, "Respiratory rate")).to_contain_text("Outside the expected range")
    press(page, "Sign")
    expect(page.get_by_role("status")).to_contain_text("1 still to check")
    press(page, "Edit Respiratory rate")
    page.get_by_role("spinbutton").fill("16")
    press(page, "Save")
    expect(page.get_by_role("dialog")).to_have_count(0)
    press(page, "Edit Oxygen delivery device")
    page.get_by_role("radio", name="Room air").check()
    press(page, "Save")
    page.get_by_role("button", name="Add Temperature: 39").click()
    expect(page.locator(".entry.accepted")).to_have_count(4)

    press(page, "Sign")
    press(page, "Sign")
    expect(page.locator(".heading")).to_contain_text("Signed by Ada Obi")
    expect(page.get_by_role("button", name="Edit")).to_have_count(0)
    press(page, "Send to the EHR")
    expect(page.locator(".heading")).to_contain_text("Sent to the EHR")
    press(page, "Export")
    with page.expect_download() as download:
        press(page, "Download")
    bundle = json.loads(download.value.path().read_text())
    assert fhir_faults(bundle) == [] and [each["resource"] for each in bundle["entry"][::2]] == ehr.about("browser")
    values = [
        each.get("valueQuantity", {}).get("value") or each["valueCodeableConcept"]["text"]
        for each in ehr.about("browser")
    ]
    assert values == [82, 16, "Room air", 39]
    assert re.search("-0[45]:00$", ehr.about("browser")[0]["effectiveDateTime"])


def test_a_draft_is_made_reviewed_and_signed_by_keyboard_alone(opened):
    page = opened()

    def tab_to(name):
        expect(page.get_by_role("dialog").or_(page.locator("main > *")).last).to_be_visible()
        for _ in range(30):
            if page.evaluate("document.activeElement.name || document.activeElement.textContent") == name:
                return
            page.keyboard.press("Tab")
        raise AssertionError(f"Tab never reaches {name}")

    tab_to("New draft")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Patient id")).to_be_focused()
    page.keyboard.type("77")
    tab_to("transcript")
    page.keyboard.type("Pulse 82. Resps 160. Sats 140.")
    tab_to("Make the draft")
    page.keyboard.press("Enter")
    expect(entry(page, "Respiratory rate")).to_be_focused()
    page.keyboard.press("r")
    expect(entry(page, "Oxygen saturation")).to_be_focused()
    page.keyboard.press("e")
    page.keyboard.press("Control+a")
    page.keyboard.type("94\n")
    expect(page.get_by_text("Ready to sign")).to_be_visible()
    tab_to("Sign")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("2 accepted, 1 rejected")
    tab_to("Sign")
    page.keyboard.press("Enter")
    expect(page.locator(".heading")).to_contain_text("Signed by")


def test_a_recording_is_charted_and_choosing_a_value_plays_its_words(opened):
    page = opened()
    start(page)
    press(page, "Record")
    page.wait_for_timeout(6500)  # the microphone plays the dictation as it was spoken
    press(page, "Make the draft")
    expect(entry(page, "37.5")).to_be_visible(timeout=60_000)
    page.locator("audio").evaluate("audio => { audio.onplaying = () => (window.from = audio.currentTime) }")
    entry(page, "37.5").click()
    expect(page.locator("audio")).to_have_js_property("paused", False)
    expect(page.locator("audio")).to_have_js_property("paused", True)
    assert 1.5 < page.evaluate("window.from") < 4


def test_an_order_is_corrected_on_a_tablet(opened):
    page = drafted(opened(viewport={"width": 768, "height": 1024}, has_touch=True, is_mobile=True), VISIT, "Orders")
    edit = page.get_by_role("button", name="Edit Medication")
    expect(edit).to_have_css("height", re.compile(r"^[4-9]\d"))  # big enough for a finger
    assert page.evaluate("document.documentElement.scrollWidth") == 768
    edit.tap()
    page.get_by_label("Dose", exact=True).fill("20")
    press(page, "Save")
    expect(entry(page, "prednisolone 20 mg daily")).to_contain_text("Edited")
    page.get_by_role("button", name="Add imaging: MRI").tap()
    expect(page.locator(".entry.accepted")).to_have_count(2)


def test_a_statement_and_an_entity_are_corrected(opened):
    page = drafted(opened(), VISIT, "Note")
    entry(page, "prednisolone").get_by_role("button", name="Edit").click()
    page.get_by_label("Statement").fill(MARKUP)
    press(page, "Save")
    expect(entry(page, MARKUP)).to_contain_text("Edited")
    entry(drafted(page, VISIT, "Entities"), "gout").get_by_role("button", name="Edit").click()
    page.get_by_label("Assertion").select_option("possible")
    press(page, "Save")
    expect(entry(page, "gout")).to_contain_text("Possible")


def test_a_colleagues_change_is_shown_and_not_overwritten(opened, service):
    page = drafted(opened(), "Pulse 82.")
    press(page, "Edit Heart rate")
    page.get_by_role("spinbutton").fill("70")
    service.client.patch(
        page.url.partition("#")[2], json={"version": 1, "items": [{"key": 0, "fields": {"value": 90}}]}
    )
    press(page, "Save")
    expect(page.get_by_role("dialog")).to_contain_text("Someone has changed this draft")
    press(page, "Cancel")
    expect(entry(page, "Heart rate")).to_contain_text("90")
