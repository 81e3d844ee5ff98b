"""Takes the README's picture of the review page."""

from pathlib import Path
from tempfile import TemporaryDirectory

from browser import chromium
from serving import TOKEN, running

DICTATION = """Morning assessment. Temp 37.8, it was 39 last night. Pulse eighty-two, sorry, ninety-two. \
Pressure 128 over 74. Satting 94 on two liters by nasal cannula. Crackles at the left base.
She rates her pain a four. Weighed 154 pounds on the standing scale. Call me if the resps go above 24."""

with TemporaryDirectory() as folder, running(Path(folder, "data")) as service, chromium() as browser:
    asked = {"task": "flowsheet", "patient": "48213", "encounter": "7731", "transcript": DICTATION}
    service.client.post("/drafts", json=asked)
    page = browser.new_page(viewport={"width": 1280, "height": 1000})
    page.goto(f"{service.url}#token={TOKEN}")
    page.get_by_role("link", name="48213").click()
    page.get_by_role("button", name="Add Temperature").wait_for()
    page.screenshot(path=Path(__file__).parents[1] / "docs/review.png")
