"""`regretkit audit`: prove or refute claims."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Executor
from contextlib import ExitStack, suppress
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from regretkit import catalogue
from regretkit.auditing.assumptions import check_defined
from regretkit.auditing.coq_export import require_coq
from regretkit.auditing.coq_files import CoqFiles, is_file
from regretkit.auditing.examining import examine
from regretkit.auditing.growth import growth
from regretkit.auditing.guard import guarded
from regretkit.auditing.result import Audit, Finding
from regretkit.auditing.saving import Archive
from regretkit.formats.claim_files import Entry, OwnLearner, Written
from regretkit.formats.files import FilePath
from regretkit.formats.outputs import check_outputs, write_text
from regretkit.formats.rule_files import holds_rule, read_toml
from regretkit_proofs.prover.polynomials.solver import require_sound_z3
from regretkit_reference.algorithms import LIBRARY
from regretkit_reference.effort import INLINE, Budget, workers
from regretkit_reference.errors import InputError, arising_in
from regretkit_validation.foreign import Implementation, Target

BUDGET = 60.0
GROWTH_SECONDS = 5

Source = FilePath | Mapping[str, Any]


def audit(
    *claims: Source | Iterable[Source],
    literature: bool = False,
    only: Iterable[str] = (),
    implementation: str | Callable[..., Any] | None = None,
    python: FilePath | None = None,
    cross_check: bool = False,
    save: FilePath | None = None,
    html: FilePath | None = None,
    coq: FilePath | None = None,
    check_coq: bool = False,
    budget: float = BUDGET,
    seed: int = 0,
    jobs: int | None = None,
    executor: Executor | None = None,
    on_finding: Callable[[Finding], object] = lambda finding: None,
) -> Audit:
    """Give each claim a verdict, with evidence.

    A claim is a file, a folder of files, or a dict with a claim file's keys. `literature` adds the
    catalogue of published statements, and with neither it audits the lectures.
    `only` picks claims by name, with * as a wildcard. `budget` is in seconds a claim.
    Proofs are exported to `coq`, a folder or a lone claim's .v file, and with `check_coq` put to coqc.
    """
    require_sound_z3()
    require_coq(check_coq)
    Budget.of(budget)
    target = None if implementation is None else Target.of(implementation, python)
    if target and (literature or not claims):
        raise InputError("an implementation is audited against a claim file of your own; name one")
    sources = list(_sources([*claims, *[catalogue.LITERATURE] * literature] or catalogue.LECTURES))
    inputs: list[FilePath] = [source.path for source in sources if source.path is not None]
    inputs += target.files if target else []
    check_outputs(html, coq if is_file(coq) else None, inputs=inputs, folder=save, patterns=["*.*.json"])
    target = target and _offered(target, sources)
    entries = _chosen(_entries(sources, target), [only] if isinstance(only, str) else list(only))
    entries = [replace(entry, cross_check=entry.cross_check or cross_check) for entry in entries]
    coq_files = CoqFiles(coq, entries, html)
    archive, findings = save and Archive(save), []
    for number, finding in enumerate(_examined(entries, budget, seed, target, workers(jobs, executor))):
        saved = archive.saved(finding) if archive else finding
        findings.append(coq_files.exported(number, saved, check_coq, budget))
        on_finding(findings[-1])
    result = Audit(tuple(findings))
    if html:
        from regretkit.reports.html import page

        write_text(html, page(result))
    return result


def _sources(source: Any) -> Iterator[Written]:
    """Each claim, with the folders opened."""
    if isinstance(source, Mapping):
        yield Written(source)
    elif not isinstance(source, str | os.PathLike):
        yield from (each for part in source for each in _sources(part))
    elif Path(source).suffix.lower() == ".json":
        raise InputError(f"a claim file is TOML; `regretkit replay {source}` rechecks a proof or a witness")
    elif str(source) in LIBRARY and not Path(source).exists():
        raise InputError(f'{source} is an algorithm; audit a claim file that has algorithm = "{source}"')
    elif not Path(source).is_dir():
        yield Written(read_toml(source), source)
    elif files := [Written(read_toml(file), file) for file in sorted(Path(source).rglob("*.toml"))]:
        if not (claims := [file for file in files if not holds_rule(file.keys)]):
            raise InputError(f"the folder {source} holds rule files, but no claim file")
        yield from claims
    else:
        raise InputError(f"the folder {source} holds no .toml files")


def _offered(target: Target, sources: Iterable[Written]) -> Target:
    """The learner may be given any parameter of a rule that a claim names."""
    for source in sources:
        with suppress(InputError):  # a claim that names no rule is read once the learner is known
            target = target.offered(source.entry().claim.formulas({}))
    return target


def _entries(sources: Iterable[Written], target: Target | None) -> list[Entry]:
    if target is None:
        return [source.entry() for source in sources]
    from regretkit.auditing.implementations import check_fit, check_ties

    with Implementation(target) as implementation:
        learner = OwnLearner(implementation.game, implementation.takes)
        entries = [source.entry(learner) for source in sources]
        for entry in entries:
            with arising_in(entry.name):
                if entry.claim.free_vectors:
                    raise InputError(
                        f"give the vector {entry.claim.free_vectors[0]} a formula below [parameters]"
                    )
                check_fit(entry.claim, implementation)
                for step in entry.steps:
                    with arising_in(step.name):
                        check_ties(step.claim, implementation)
    return entries


def _chosen(entries: list[Entry], patterns: list[str]) -> list[Entry]:
    for pattern in patterns:
        if not any(fnmatchcase(entry.name, pattern) for entry in entries):
            raise InputError(
                f"no claim is named {pattern!r}; there are: {', '.join(e.name for e in entries)}"
            )
    chosen = [entry for entry in entries if any(fnmatchcase(entry.name, each) for each in patterns or ["*"])]
    for entry in chosen:
        with arising_in(entry.name), guarded():
            check_defined(entry.claim)
    return chosen


def _explained(entry: Entry, seconds: float, seed: int, target: Target | None, executor: Executor) -> Finding:
    budget = Budget.of(seconds)
    finding = examine(entry, seconds, seed, target, executor)
    if finding.witness and not finding.implementation:
        strongest = [finding.factors.witness] if finding.factors and finding.factors.witness else []
        witnesses = [replace(each, claim=entry.claim) for each in (finding.witness, *strongest)]
        with guarded():
            return replace(finding, growth=growth(witnesses, budget.share(1, GROWTH_SECONDS)))
    return finding


def _examined(
    entries: list[Entry], seconds: float, seed: int, target: Target | None, executor: Executor
) -> Iterator[Finding]:
    """Claims are shared among the workers. A lone claim has them all for its sampling."""
    outer, inner = (INLINE, executor) if len(entries) == 1 else (executor, INLINE)
    with ExitStack() as unfinished:
        futures: Iterable[Any] = (
            outer.submit(_explained, entry, seconds, seed, target, inner) for entry in entries
        )
        if outer is not INLINE:
            futures = list(futures)
            for future in futures:
                unfinished.callback(future.cancel)
        for entry, future in zip(entries, futures, strict=True):
            with arising_in(entry.name):
                finding = future.result()
            yield finding
