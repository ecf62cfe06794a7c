"""An audit as one page that needs no script and no network. Formulas are MathML."""

import re
import shlex
from importlib.metadata import version
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from latex2mathml.converter import convert
from markupsafe import Markup

from regretkit.auditing.quantifiers import quantifiers
from regretkit.auditing.result import Audit
from regretkit.reports import findings
from regretkit.reports.audit import summary
from regretkit.reports.instance_rows import instance_rows
from regretkit.reports.proof import proof_rows, trusted_base
from regretkit.reports.witness_plots import data_uris
from regretkit_reference.algorithms.reading import PHASES
from regretkit_reference.formula import latex

# Round brackets with nothing tall between them.
_LOW = re.compile(r"\\left\(((?:(?!\\left|\\frac|\\begin).)*?)\\right\)")


def _unstretched(source: str) -> str:
    """A browser may make each pair of brackets taller than the pair inside it."""
    plain = _LOW.sub(r"{(\1)}", source)
    return source if plain == source else _unstretched(plain)


def _math(source: str, display: str = "inline") -> Markup:
    # The LaTeX comes from parsed formulas, whose only free text is identifiers.
    mathml = convert(_unstretched(source), display=display)
    return Markup(mathml.replace('fence="true"', 'fence="true" lspace="0" rspace="0"'))


def page(audit: Audit) -> str:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    environment.filters |= {
        "math": _math,
        "latex": latex,
        "sentence": lambda text: f"{text[:1].upper()}{text[1:]}.",
    }
    return environment.get_template("page.html.j2").render(
        audit=audit,
        version=version("regretkit"),
        summary=summary,
        label=findings.label,
        quantifiers=quantifiers,
        counterexample=findings.counterexample,
        remarks=findings.remarks,
        instance_rows=instance_rows,
        proof_rows=proof_rows,
        trusted_base=trusted_base,
        plots=data_uris,
        phases=PHASES,
        replay_command=lambda path: shlex.join(["regretkit", "replay", str(path)]),
    )
