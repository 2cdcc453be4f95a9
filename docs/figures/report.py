"""Take the README's screenshot of a report. Needs Playwright, and Chromium on PATH.

python -m docs.figures.report
"""

import io
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from tests.browser import launch

PROTEINS = Path(__file__).parents[2] / "examples" / "proteins.fasta"
SHOWN = "Q8NE62"
MARGIN = 12  # pixels


def screenshot(report):
    """A protein's page, down to the end of the tracks along its sequence."""
    with launch() as browser:
        page = browser.new_page(viewport={"width": 1140, "height": 1400}, device_scale_factor=1.5)
        page.goto(report.as_uri())
        page.get_by_role("button", name=SHOWN).click()
        page.locator(".letters summary").click()
        page.wait_for_timeout(500)  # figures are redrawn to fit
        first = page.locator("article .card").first.bounding_box()
        last = page.locator("article .card", has_text="Along the sequence").bounding_box()
        return page.screenshot(
            clip={
                "x": first["x"] - MARGIN,
                "y": first["y"] - MARGIN,
                "width": first["width"] + 2 * MARGIN,
                "height": last["y"] + last["height"] - first["y"] + 2 * MARGIN,
            }
        )


def main():
    with TemporaryDirectory() as scratch:
        report = Path(scratch, "report.html")
        command = [sys.executable, "-m", "cellocate", "predict", PROTEINS, "--report", report]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        picture = Image.open(io.BytesIO(screenshot(report))).convert("RGB")
    picture = picture.quantize(256, Image.Quantize.MAXCOVERAGE)
    picture.save(Path(__file__).with_suffix(".png"), optimize=True)


if __name__ == "__main__":
    main()
