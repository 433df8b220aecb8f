"""Redraw the pictures in the README and the docs: python docs/draw_figures.py.

An image straight after a Python block (or after its output) is that block's figure.
"""

import contextlib
import io
import re
from pathlib import Path

from matplotlib import pyplot as plt

ROOT = Path(__file__).resolve().parents[1]
BLOCK = re.compile(
    r"^```python\n(.*?)^```\n+(?:```text\n.*?^```\n+)?(?:!\[[^]]*\]\(([^)]+)\))?",
    re.DOTALL | re.MULTILINE,
)


def redraw(page):
    blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
    images, scope = [page.parent / image for _, image in blocks if image], {}
    with contextlib.chdir(page.parent), contextlib.redirect_stdout(io.StringIO()):
        for code, image in blocks if images else []:
            exec(code, scope)
            if image:
                plt.savefig(image, dpi=90, metadata={"Software": None})
            plt.close("all")
    return images


if __name__ == "__main__":
    plt.switch_backend("agg")
    for page in sorted([ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]):
        for image in redraw(page):
            print(image.resolve().relative_to(ROOT))
