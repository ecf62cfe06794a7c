"""A picture of a counterexample, as an image that a page can hold."""

import base64
import io
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from regretkit.auditing.growth import Growth, about_regret, figure_at
from regretkit.auditing.guard import guarded
from regretkit.auditing.result import Finding
from regretkit.instances.course import reference_course
from regretkit.reports.plot import drawing
from regretkit_proofs.witness import Refutation, Witness
from regretkit_reference.claim import COST_RANGES
from regretkit_reference.formula.approximation import approximate
from regretkit_reference.instance import Table


def _sides(witness: Witness) -> Figure | None:
    """Both sides of an inequality, as its last variable moves about the witness."""
    goal = witness.claim.goal
    if not (names := sorted(goal.symbols())):
        return None
    name, centre = names[-1], float(witness.values[names[-1]])
    values: dict[str, Any] = {**witness.values, name: centre + np.linspace(-1, 1, 201) * (abs(centre) or 1)}
    allowed = np.ones(201, dtype=bool)
    for condition in witness.claim.conditions:
        allowed &= approximate(condition, values)
    picture = Figure(figsize=(7, 2.6), layout="constrained")
    axes = picture.subplots()
    for side, label in ((goal.left, "left side"), (goal.right, "right side")):
        axes.plot(values[name], np.where(allowed, approximate(side, values), np.nan), label=label)
    axes.axvline(centre, color="grey", linestyle=":", label="witness")
    axes.set_xlabel(name)
    axes.legend()
    return picture


def _course(witness: Witness, refutation: Refutation) -> Figure | None:
    claim, table = witness.claim.with_vectors(witness.vectors), witness.instance
    if not claim.quantities():
        return _sides(witness) if all(abs(value) < 1e300 for value in witness.values.values()) else None
    if not (isinstance(table, Table) and claim.rule) or witness.support or COST_RANGES[claim.costs] != (0, 1):
        return None
    if (tuned := claim.tuned(witness.values)).has_one_path and not refutation.undefined:
        goal = about_regret(witness.claim)
        bounded = str(goal.left) in ("regret", "pseudo_regret")
        bound = figure_at(witness, refutation.quantities, goal.right) if bounded else None
        return drawing(reference_course(tuned, table), bound, "")
    return None


def _widening(growth: Growth) -> Figure:
    picture = Figure(figsize=(7, 2.6), layout="constrained")
    axes = picture.subplots()
    sizes, paid, bounds = np.array(growth.samples, dtype=float).T
    axes.loglog(sizes, paid, "o-", label=growth.paid)
    axes.loglog(sizes, bounds, "o--", color="tab:red", label="bound")
    axes.set_xlabel(f"{growth.variable}, {growth.family}")
    axes.legend()
    return picture


def data_uris(finding: Finding) -> list[str]:
    pictures = []
    with guarded():
        if finding.witness and finding.refutation:
            pictures.append(_course(finding.witness, finding.refutation))
        if finding.growth:
            pictures.append(_widening(finding.growth))
        return [_data_uri(picture) for picture in pictures if picture]
    return []


def _data_uri(picture: Figure) -> str:
    image = io.BytesIO()
    picture.savefig(image, format="png", dpi=100, metadata={"Software": None})
    return f"data:image/png;base64,{base64.b64encode(image.getvalue()).decode()}"
