"""A short script that shows a fault without the kit. Users' text enters it only through `repr`."""

import base64
import json
import textwrap
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from regretkit_validation.foreign.program import FEEDBACK
from regretkit_validation.live.witness import Reproduction
from regretkit_validation.result import Symptom

LISTED = 40  # runs of equal rounds that are written out; more are compressed

_IMPORT = """\
import importlib
import sys

sys.dont_write_bytecode = True
sys.path[:0] = {folders!r}
Learner = importlib.import_module({module!r}).{name}
"""

_PROGRAM = """\
import json
import subprocess


class Learner:
    def __init__(self, **settings):
        self.child = subprocess.Popen({command!r}, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.ask("hello", protocol=1)
        self.ask("new", **settings)

    def ask(self, op, **fields):
        print(json.dumps(dict(op=op, **fields), separators=(",", ":")), file=self.child.stdin, flush=True)
        return op == "update" or json.loads(self.child.stdout.readline())

    def probabilities(self):
        return [float("nan" if p is None else p) for p in self.ask("probabilities")["probabilities"]]

    def sample(self):
        return self.ask("sample")["arm"]

    def predict(self, advice):
        return self.ask("predict", advice=advice)["prediction"]

    def update(self, *feedback):
        self.ask("update", **dict(zip({names!r}, feedback)))
"""


class ScriptLines(NamedTuple):
    """What a test adds before the loop over the rounds, inside it, and after it."""

    before: tuple[str, ...] = ()
    during: tuple[str, ...] = ()
    after: tuple[str, ...] = ()


def script(finding: Symptom, witness: Reproduction) -> str:
    """It ends in an error for as long as the fault is there."""
    cause = f" Likely cause: {finding.cause}." if finding.cause else ""
    about = repr(f"{witness.target.label}: {finding.symptom}.{cause}")[1:-1]
    # A comment on the first two lines could be taken for the file's encoding.
    header = "# A fault that regretkit found. This script does not need it.\n#\n"
    header += textwrap.fill(about, 110, initial_indent="# ", subsequent_indent="# ")
    parts = [header, _loader(witness), _rounds(witness), _play(witness, _test(witness))]
    return "\n\n".join(part.strip("\n") for part in parts) + "\n"


def _loader(witness: Reproduction) -> str:
    target = witness.target
    if target.command:
        return _PROGRAM.format(command=list(target.command), names=FEEDBACK[witness.game])
    if target.file is None:
        return _IMPORT.format(folders=list(target.path), module=target.module, name=target.name)
    file = Path(target.file)
    if target.alone:
        return f"{file.read_text(encoding='utf-8')}\n\nLearner = {target.name}"
    folder, parts = file.parent, [file.stem]
    while (folder / "__init__.py").exists():
        folder, parts = folder.parent, [folder.name, *parts]
    return _IMPORT.format(folders=[str(folder)], module=".".join(parts), name=target.name)


def _rounds(witness: Reproduction) -> str:
    comment = "Each entry is a number of rounds, and then the arguments of update."
    lists = [_listed("ROUNDS", comment, witness.rounds())]
    if witness.due:
        lists.append(
            _listed("WATCHED", "The arms whose draws are counted in each round.", witness.due.watched)
        )
    return "\n\n".join(lists)


def _listed(name: str, comment: str, entries: Sequence[object]) -> str:
    if len(entries) <= LISTED:
        return "\n".join([f"# {comment}", f"{name} = [", *(f"    {entry!r}," for entry in entries), "]"])
    packed = base64.b64encode(zlib.compress(json.dumps(entries).encode(), 9)).decode()
    unpacked = f"json.loads(zlib.decompress(base64.b64decode({packed!r})))"
    return f"import base64, json, zlib\n\n# {comment}\n{name} = {unpacked}"


def _test(witness: Reproduction) -> ScriptLines:
    if due := witness.due:
        start = f"hits, least, most = 0, {due.least:.1f}, {due.most:.1f}"
        room = "room = 3 + 4 * abs(min(most, t - least)) ** 0.5"
        verdict = 'assert least - room < hits < most + room, f"{hits} draws, and {least} to {most} were due"'
        return ScriptLines((start,), ("hits += p.index(1) in WATCHED[t - 1]",), (room, verdict))
    if witness.suspect:
        counting = (
            "previous = previous or p",
            f"watched = [i for i in range(len(p)) if {witness.suspect}]",
            "last, previous = learner.sample(), p",
            "hits, due = hits + (last in watched), due + sum(p[i] for i in watched)",
        )
        room = "room = 3 + 4 * abs(min(due, t - due)) ** 0.5"
        verdict = 'assert abs(hits - due) < room, f"{hits} draws, where {due:.1f} were due"'
        return ScriptLines(("hits, due, previous, last = 0, 0, None, None",), counting, (room, verdict))
    if witness.bound is not None:
        paid = (
            "p[0] != feedback[1]" if witness.game == "advice" else "sum(q * c for q, c in zip(p, *feedback))"
        )
        paid = f"1 - {paid}" if witness.rewards else paid
        verdict = 'assert cost <= allowed, f"it paid {cost}, and its bound allows {allowed}"'
        return ScriptLines((f"cost, allowed = 0, {witness.bound!r}",), (f"cost += {paid}",), (verdict,))
    drawing = ("assert learner.sample() in range(len(p))",) if witness.trial.sampled else ()
    finding = witness.finding
    if not (finding and finding.expected and finding.observed and finding.tolerance):
        return ScriptLines(during=drawing)
    rooms = finding.tolerance
    gaps = [abs(a - b) for a, b in zip(finding.expected, finding.observed, strict=True)]
    arm = max(range(len(gaps)), key=lambda i: gaps[i] / (rooms[i] or 1))
    values = (
        f"seen, expected, tolerance = p[{arm}], {finding.expected[arm]!r}, {max(rooms[arm], gaps[arm] / 2)!r}"
    )
    verdict = 'assert abs(seen - expected) <= tolerance, f"round {t} gave {seen}, not {expected}"'
    return ScriptLines((), drawing, (values, verdict))


def _play(witness: Reproduction, test: ScriptLines) -> str:
    make = f"Learner({', '.join(f'{name}={value!r}' for name, value in witness.settings.items())})"
    first = f"{'numpy.array' if witness.arrays else 'list'}(feedback[0])"
    ask, valid = "list({}.probabilities())", "abs(sum(map(float, p)) - 1) < 0.01 and min(p) > -1e-6"
    if witness.picker:
        ask = f"[float(i == arm) for arm in [{{}}.{witness.picker}()] for i in range({witness.trial.arms})]"
    if witness.game == "advice":
        ask, valid = f"[{{}}.predict({first})]", "p[0] in (0, 1)"
    arguments = {"full": first, "bandit": "*feedback", "advice": f"{first}, feedback[1]"}[witness.game]
    loop = [f"p = {ask.format('learner')}", f'assert {valid}, f"round {{t}} gave {{p}}"', *test.during]
    loop.append(f"learner.update({arguments})")
    if witness.trial.side_by_side:
        loop += ["if t == 1:", f"    other, feedback = {make}, {witness.others_feedback()!r}"]
        loop += [f"    {ask.format('other')}", f"    other.update({arguments})"]
    return "\n".join(
        [
            *["import numpy"] * witness.arrays,
            "history = [feedback for count, *feedback in ROUNDS for _ in range(count)]",
            f"learner = {make}",
            *test.before,
            "for t, feedback in enumerate(history, 1):",
            *(f"    {line}" for line in loop),
            *test.after,
            'print("no fault")',
        ]
    )
