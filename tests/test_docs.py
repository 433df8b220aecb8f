import doctest
import inspect
import re
import runpy
from pathlib import Path

import jupytext
import numpy as np
import pytest

import nig_dist
from nig_dist import plotting, strategies, testing, univariate

ROOT = Path(__file__).parents[1]


def public_callables():
    for name in univariate.__all__:
        yield name, getattr(univariate, name)
    for module in (nig_dist, plotting, strategies, testing):
        for name in module.__all__:
            value = getattr(module, name)
            yield name, value
            if not inspect.isfunction(value):
                for member, method in inspect.getmembers(value, inspect.isroutine):
                    if member[0] != "_" and method.__module__.startswith("nig_dist"):
                        yield f"{name}.{member}", method


PUBLIC = dict(public_callables())


@pytest.mark.parametrize("name", PUBLIC)
def test_every_public_name_has_an_example_that_runs(name):
    scope = {"np": np} | {name: getattr(nig_dist, name) for name in nig_dist.__all__}
    text = inspect.getdoc(PUBLIC[name])
    example = doctest.DocTestParser().get_doctest(text, scope, name, None, 0)
    results = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example)
    assert results.attempted > 0
    assert results.failed == 0


def test_the_nile_example(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(ROOT / "docs" / "examples" / "nile.py")
    printed = capsys.readouterr().out
    assert "alpha=51.0, beta=1430798.38613861" in printed
    assert "Density there: 2.480455e-06" in printed
    assert "grid: 1.000000000" in printed
    assert "Drop in the mean from 1899: 242" in printed
    assert (tmp_path / "nile.png").stat().st_size > 10_000


PAGES = sorted([ROOT / "README.md", *(ROOT / "docs").rglob("*.md")])
BLOCKS = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_code_in_the_docs_runs_and_prints_what_the_page_shows(
    page, monkeypatch, capsys
):
    """A `text` block straight after a `python` block is that block's output."""
    monkeypatch.chdir(page.parent)
    scope, printed = {"__name__": "page"}, None
    for language, body in BLOCKS.findall(page.read_text(encoding="utf-8")):
        assert language in ("python", "text", "sh", "math")
        if language == "python":
            exec(compile(body, page.name, "exec"), scope)
            printed = capsys.readouterr().out
        elif language == "text":
            flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
            assert doctest.OutputChecker().check_output(body, printed, flags), printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\(([^)#:]+)[)#]", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize(
    "page", sorted(ROOT.glob("docs/lessons/[0-9]*.md")), ids=lambda page: page.stem
)
def test_a_lesson_opens_as_a_notebook_with_its_solutions_folded(page):
    cells = jupytext.read(page).cells
    assert sum(cell.cell_type == "code" for cell in cells) >= 3
    folded = [cell for cell in cells if "<details>" in cell.source]
    assert 2 <= len(folded) <= 3
    assert all(
        "```python" in cell.source and "</details>" in cell.source for cell in folded
    )


def test_one_command_redraws_the_figures(tmp_path):
    redraw = runpy.run_path(ROOT / "docs" / "draw_figures.py")["redraw"]
    page = tmp_path / "page.md"
    code = "import nig_dist\nnig_dist.NormInvGam().plot()\n"
    page.write_text(f"```python\n{code}```\n\n![A picture](one.png)\n")
    assert redraw(page) == [tmp_path / "one.png"]
    assert (tmp_path / "one.png").read_bytes().startswith(b"\x89PNG")
