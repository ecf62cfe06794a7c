"""A run, for the terminal."""

from collections.abc import Sequence

from regretkit.formats.numerals import quoted
from regretkit.reports.terminal import aligned, figure, printable
from regretkit.running.result import Run, entries
from regretkit_reference.instance import Table

_LISTED = 10
_ADVERSARIES = {"iid": "i.i.d.", "oblivious": "randomized oblivious", "adaptive": "adaptive"}


def text(run: Run) -> str:
    source = "" if isinstance(run.adversary, Table) else f", {_ADVERSARIES[run.adversary.kind]} adversary"
    parts = [f"{run.tuned}\nK = {run.K:,}, T = {run.T:,}{source}"]
    if run.trace:
        parts.append(aligned(_trace(run)))
    parts.append(aligned(_totals(run) + _terms(run)))
    parts.append("\n".join([_basis(run), *_sampled_terms(run), *run.notes, *_reading(run)]))
    return "\n\n".join(parts)


def _reading(run: Run) -> list[str]:
    read = run.reading
    if read is None or read.rows is None:
        return []
    names = _few(run.names or list(map(str, read.arms)))
    where = "" if run.names else "in columns "
    parts = [f"the header in row {read.header}"] if read.header else []
    parts.append(f"rounds in rows {read.rows[0]} to {read.rows[1]}")
    if read.labels:
        parts[-1] += f" ({' to '.join(map(quoted, read.labels))})"
    parts.append(f"{'experts' if read.outcome else 'arms'} {where}{printable(', '.join(names))}")
    if read.outcome:
        parts.append(f"the outcome in column {read.outcome}")
    return [f"Read {'; '.join(parts)}.", *(f"Left out {printable(part)}." for part in _few(read.left_out))]


def _few(items: Sequence[str]) -> list[str]:
    return list(items) if len(items) <= _LISTED + 1 else [*items[:_LISTED], f"{len(items) - _LISTED:,} more"]


def _totals(run: Run) -> list[list[str]]:
    who = "expert" if run.adversary.advice else "arm"
    fixed = isinstance(run.adversary, Table)
    observed = "observed " if not fixed and run.adversary.kind == "adaptive" else ""
    labels = {
        "cost": "mistakes" if run.tuned.game == "advice" else "cost",
        "best": f"best {observed}{who}",
        "regret": "regret",
    }
    if not fixed:
        labels |= {"best_in_foresight": "best in foresight", "pseudo_regret": "pseudo-regret"}
    if run.unit != 1:
        labels["unscaled_regret"] = "regret, in the table's units"
    rows = []
    for name, label in labels.items():
        number = getattr(run, name)
        remark = f"mean {run.means[name]:.6g}" if name in run.means and number.exact is None else ""
        if remark and number.standard_error is not None:
            remark += f", standard error {number.standard_error:.2g}"
        if name == "best" and run.best_arm is not None and run.T:
            remark = f"({_name(run, run.best_arm)})"
        if run.basis == "estimate" and name in run.means:
            rows.append([label, f"about {run.means[name]:.10g}", f"surely in {figure(number)}"])
        else:
            rows.append([label, figure(number, run.digits or 10), remark])
    return rows


def _terms(run: Run) -> list[list[str]]:
    rows = []
    for term, shown in run.terms.items():
        for arm, entry in enumerate(entries(shown)):
            remark = f"({_name(run, arm)})" if isinstance(shown, tuple) else ""
            rows.append(["" if arm else printable(term), figure(entry, run.digits or 10), remark])
    return rows


def _sampled_terms(run: Run) -> list[str]:
    return [
        f"The interval for {printable(term)} is statistical, from {runs:,} runs."
        for term, shown in run.terms.items()
        if (runs := entries(shown)[0].runs)
    ]


def _trace(run: Run) -> list[list[str]]:
    rounds, digits = run.trace or (), run.digits or 6
    arms = range(run.K) if run.tuned.game != "advice" else ()
    acts = any(played.action is not None for played in rounds)
    action = ["prediction" if run.tuned.game == "advice" else "drawn"] * acts
    rows = [["t", *(f"p({_name(run, arm)})" for arm in arms), *action, "cost", "regret"]]
    for played in rounds:
        chances = [chance.decimal(digits) for chance in played.probabilities or ()]
        figures = [number.decimal(digits) for number in (played.cost, played.regret)]
        rows.append([str(played.t), *chances, *[str(played.action)] * acts, *figures])
    return rows


def _name(run: Run, arm: int) -> str:
    if run.names is None:
        return f"{'expert' if run.adversary.advice else 'arm'} {arm}"
    return printable(run.names[arm])


def _basis(run: Run) -> str:
    if run.basis == "estimate":
        return "An estimate, in floating point: nothing bounds its error."
    if run.error_probability is None:
        return "Certified, in every digit shown."
    return (
        f"Statistical, from {run.runs:,} runs with seed {run.seed}: "
        f"the chance that any interval misses is at most {run.error_probability:g}."
    )
