"""Runs the examples of the README and of each docs page, in a fresh folder with a copy of examples/.

A `python` block is run, as a doctest if it has prompts. In a `console` block each `$ regretkit` line is run,
and must print what is shown, where `...` matches anything. A block after `<!-- file: NAME -->` is saved.
"""

import doctest
import inspect
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import regretkit

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(?:<!-- file: (\S+) -->\s*)?^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
LOOSE = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def run_console(block):
    for example in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
        command, _, shown = example.partition("\n")
        program, *arguments = shlex.split(command, comments=True)
        if program != "regretkit":
            continue
        done = subprocess.run([sys.executable, "-m", program, *arguments], capture_output=True, text=True)
        refused = done.returncode == 2
        assert "Traceback" not in done.stderr, done.stderr
        assert shown.strip() or not refused, done.stderr
        printed = done.stderr if refused else done.stdout or done.stderr
        assert not shown.strip() or doctest.OutputChecker().check_output(shown, printed, LOOSE), (
            command,
            printed,
        )


def run_python(block, names, page):
    if ">>>" not in block:
        exec(compile(block, str(page), "exec"), names)
        return
    examples = doctest.DocTestParser().get_doctest(block, names, page.name, str(page), 0)
    assert doctest.DocTestRunner(optionflags=LOOSE).run(examples, clear_globs=False).failed == 0
    names.update(examples.globs)


@pytest.mark.docs
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    names = {"__name__": "__main__"}
    for file, language, block in BLOCK.findall(page.read_text(encoding="utf-8")):
        if file:
            Path(file).write_text(block, encoding="utf-8")
        elif language == "console":
            run_console(block)
        elif language == "python":
            run_python(block, names, page)


def prose(page):
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.+)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose(page)):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_the_api_reference_names_every_function_and_its_arguments():
    page = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    functions = [name for name in regretkit.__all__ if inspect.isfunction(getattr(regretkit, name))]
    for name in functions:
        (row,) = [line for line in page.splitlines() if line.startswith(f"| [`{name}(")]
        arguments = inspect.signature(getattr(regretkit, name)).parameters.values()
        taken = {each.name for each in arguments if each.kind != each.VAR_KEYWORD}
        _, call, keywords, *_ = row.split("|")
        listed = re.findall(r"\w+", call.split("(")[1].split(")")[0]) + re.findall(r"`(\w+)`", keywords)
        assert set(listed) == taken, name
