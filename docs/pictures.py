"""Remake the README's screen.txt and report.png: python docs/pictures.py. Needs Playwright and Chromium."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

DOCS = Path(__file__).resolve().parent
ARGUMENTS = (
    "loans.csv --truth status --positive bad --score champion --score challenger --lower-is-positive champion "
    "--by region --metrics roc_auc,ks,average_precision -o report.html"
)
QUIET = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"


def python(*arguments: str, folder: Path) -> str:
    """Run inside the folder, so that no output holds its path."""
    environment = os.environ | {"COLUMNS": "80", "NO_COLOR": "1", "PYTHONUTF8": "1"}
    command = [sys.executable, *arguments]
    return subprocess.check_output(command, cwd=folder, env=environment, encoding="utf-8")


def photograph(report: Path, picture: Path) -> None:
    """The page from its title to the end of its metrics."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET.split())
        page = browser.new_page(viewport={"width": 960, "height": 600}, device_scale_factor=1.5, offline=True)
        page.goto(report.as_uri())
        bottom = page.locator("section:has(table)").first.evaluate("node => node.getBoundingClientRect().bottom")
        page.screenshot(path=picture, full_page=True, clip={"x": 0, "y": 0, "width": 960, "height": bottom + 30})
    # A palette makes the file less than half the size.
    Image.open(picture).convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE).save(picture, optimize=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        python(str(DOCS.parent / "examples" / "make_data.py"), ".", folder=folder)
        screen = python("-m", "tallymark", *shlex.split(ARGUMENTS), folder=folder)
        command = " \\\n    ".join(textwrap.wrap(f"$ tallymark {ARGUMENTS}", 74, break_on_hyphens=False))
        (DOCS / "screen.txt").write_text(f"{command}\n{screen}", "utf-8")
        photograph(folder / "report.html", DOCS / "report.png")


if __name__ == "__main__":
    main()
