"""Feeds damaged files to every reader, under caps on memory and CPU time.

    python tests/fuzzing.py CASES [SEED [READER ...]]

It prints each case that gave neither a result nor a clean refusal, and then exits with status 1.
"""

import gzip
import io
import json
import random
import re
import resource
import signal
import sys
import tempfile
import tomllib
import traceback
import warnings
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from importlib.resources import files
from pathlib import Path

import numpy as np

import regretkit
from logged import STYLES, csv_lines, json_lines, play
from regretkit.formats import claim_files
from regretkit.formats.instances import to_data
from regretkit.formats.proof import write_proof
from regretkit.formats.rule_files import rule_of, rule_text
from regretkit.formats.tables import load
from regretkit.formats.witness import write_witness
from regretkit.logs import check_log
from regretkit_proofs.coq import CannotExport
from regretkit_proofs.coq.games.game import Game
from regretkit_proofs.kernel import Rejected
from regretkit_proofs.kernel.setting import setting_of
from regretkit_proofs.theorems import derive
from regretkit_proofs.witness import Witness
from regretkit_reference.algorithms import LIBRARY
from regretkit_reference.claim import Claim
from regretkit_reference.errors import InputError, Undecided
from regretkit_reference.formula import evaluate, parse, parse_comparison, parse_conditions
from regretkit_reference.instance import Block, Independent, Mixture, Table
from regretkit_reference.strategies import STRATEGIES
from regretkit_reference.strategies.coins import Coins

MEMORY = 2 * 2**30
SECONDS = 30  # of CPU time, for one case. After an install, one of them also compiles for 10 or so

TOKENS = [
    *"\"'()[]{},;:\t\n\r #%/\\-+*.=<0",
    *("\0", "\ufeff", "\u2028", "\x1c", "٣", "²", "½", "\\ud800", "nan", "inf", "null", "true", "-0"),
    *("1e999999999", "1e-3999", "1e308", "1e-320", "9" * 19, "9" * 400, "9" * 5000),
    *("1/0", "K", "T", "t", "0." + "3" * 3900, "1/" + "7" * 3900),
    *("9**9**9", "exp(exp(exp(99)))", "(" * 300, "[" * 3000, "-" * 3000, "," * 3000, " " * 3000, "x+" * 3000),
    *("outcome", "round", "__import__('os')"),
]  # fmt: skip
VALUES = [
    None,
    True,
    -1,
    0,
    1,
    2,
    0.5,
    10**6,
    10**18,
    10**400,
    "",
    "1/3",
    "x",
    "K",
    "0 < 0",
    [],
    [[]],
    {},
    *STRATEGIES,
]
FORMS = [
    *("{1}", "0", "1", "(-1)", "i", "t", "K", "T", "e", "1e-999", "1e999", "9**9**9", "0**0", "[1, 2]"),
    *("({0} - {1})", "({0}/{1})", "({0}*{0})", "{0}**{1}", "(-{0})**(1/3)", "{0}**99999", "exp(exp({0}*9))"),
    *(f"{name}({{0}})" for name in ("sum_i", "min_i", "leader", "project", "proportional", "vote")),
    *(f"{name}({{0}})" for name in ("log", "sqrt", "floor", "abs", "cosh", "sum_t", "shares")),
    *("({0} if {1} > 0 else {1})", "({0} if {0} == {1} or t < 2 else 0)", "solve({0} == {1}, 0, 1)"),
]  # fmt: skip


def damaged(data, draw):
    for _ in range(draw.choice([1, 1, 1, 2, 4])):
        words = [word.span() for word in re.finditer(rb"[\w.]+", data)] or [(0, 0)]
        start = draw.randint(0, len(data))
        start, end = draw.choice([draw.choice(words), (start, start + draw.choice([0, 1, 1, 20]))])
        left, right = draw.choice(words)
        token = draw.choice(TOKENS).encode()
        piece = draw.choice(
            [token, token, token, data[left:right], b"", data[start:end] * 50, draw.randbytes(1)]
        )
        data = data[:start] + piece + (data[end:] if draw.random() < 0.95 else b"")
    return data


def reworded(data, draw):
    """A rule with other parts in its formulas, so that the damage gets past the reader."""
    text = data.decode()
    for _ in range(draw.choice([1, 1, 2, 3])):
        first = text.index("\ngame")
        parts = list(re.finditer(r"(?<=[-+*/( ])(?:\w+\(i\)|[\w.]+(?![\w(]))(?! [-+*]?= )", text))
        parts = [each for each in parts if each.start() > first and text[: each.start()].count('"') % 2]
        part, other = draw.choices(parts, k=2)
        text = text[: part.start()] + draw.choice(FORMS).format(part[0], other[0]) + text[part.end() :]
    return text.encode()


def restructured(data, draw):
    """JSON that is still well formed, so that the damage gets past the parser."""
    root = json.loads(data)
    places = list(_places(root))
    for parent, name in draw.sample(places, draw.choice([1, 1, 2])):
        other, part = draw.choice(places)
        choices = [draw.choice(VALUES), json.loads(json.dumps(other[part]))]
        if isinstance(parent[name], str):
            choices.append(damaged(parent[name].encode(), draw).decode(errors="replace"))
        parent[name] = draw.choice(choices)
    return json.dumps(root).encode()


def _places(node):
    if isinstance(node, dict | list):
        for name in node if isinstance(node, dict) else range(len(node)):
            yield node, name
            yield from _places(node[name])


def read_formula(path):
    text = path.read_bytes().decode(errors="replace")
    terms = [each.left for each in parse_conditions(text)] if "<" in text else [parse(text)]
    return [repr(evaluate(term, {"K": 3, "T": 100, "x": 1})) for term in terms]


def read_table(path):
    """What is read must be a table of costs."""
    for options in ({}, {"rewards": True, "range": (-1, 2000)}):
        table = load(path, advice=False, **options)
        for block in getattr(table, "blocks", ()):
            assert all(0 <= cost <= 1 for row in block.rows() for cost in row)


def read_log(path):
    return json.dumps(check_log(path, algorithm="exp3", parameters={"eta": 0.05}).to_json(), allow_nan=False)


def read_evidence(path):
    return json.dumps(regretkit.replay(path, budget=1, jobs=1).to_json(), allow_nan=False)


def read_rule(path):
    """What is read must print as itself, and be played, and be stated in the logic and in Coq, or refused."""
    rule = rule_of(path)
    assert rule_of(tomllib.loads(rule_text(rule), parse_float=str)).behaviour == rule.behaviour
    with suppress(Rejected, CannotExport):
        claim = Claim(parse_comparison("cost <= T"), rule=rule)
        Game(claim, setting_of(claim, {}))
    options = {"outcome": 3} if rule.game == "advice" else {}
    found = regretkit.run(rule, [[0, 1, 1], [1, 0, 0], [1, 1, 0]], budget=1, jobs=1, **options)
    assert -1e-6 <= float(found.cost) <= 3 + 1e-6


def rules(folder):
    return [f"\n{rule_text(replace(rule, about='', source=''))}".encode() for rule in LIBRARY.values()]


def formulas(folder):
    return [
        b"sqrt(2*log(K)/T)",
        b"exp(-x) <= 1 - x + x^2/2 and 0 < min(x, 1e-3)",
        b"floor(log2(K))**cosh(0.5)",
    ]


def claims(folder):
    lectures = sorted(Path(str(files("regretkit.catalogue"))).rglob("*.toml"))
    return [path.read_bytes() for path in lectures]


def sheets(folder):
    return [
        b"Title\n\ndate;a;b\r\n2024-01-01;0,5;1/3\r\n2024-01-02;1;25%\r\n",
        b',a,"b",outcome\n0,0,1,1\n1,1,1,0\n2,0,0,1\n',
        b"# a b\n" + b"1.000000000000000056e-01 2.5e-01\n" * 3,
        b"month,0.1,0.2,sum\nJan,0.25,0.5,0.75\nFeb,0.75,0.5,1.25\nMar,0.2,0.1,0.3\nAll,1.2,1.1,2.3\n",
        b"round,arm,cost\n1,0,0.5\n1,1,0.25\n2,0,1\n2,1,0\n",
        b"0.5,0.25\n" * 100 + b"0.125,1\n" * 200,
    ]


def packed(folder):
    return [gzip.compress(sheet, mtime=0) for sheet in sheets(folder)]


def arrays(folder):
    buffers = [io.BytesIO() for _ in range(3)]
    for buffer, dtype in zip(buffers, (float, np.float32, np.int8), strict=True):
        np.save(buffer, np.eye(3, dtype=dtype))
    return [buffer.getvalue() for buffer in buffers]


TABLE = Table.of(Block.of([[0, 1, "1/3"], [1, 0, 1]], 5), Block.of([[0, 1, 1]]))
HALF = Fraction(1, 2)


def instances(folder):
    made = [
        TABLE,
        Mixture([(HALF, TABLE)] * 2),
        Independent([(HALF, [0, 1]), (HALF, [1, 0])], 9),
        Coins((HALF, HALF), 5),
    ]
    data = [*map(to_data, made), {"kind": "minimax", "arms": 2, "horizon": 4}]
    return [json.dumps({"format": "regretkit-instance", "version": 1, **each}).encode() for each in data]


def logs(folder):
    played = list(play("exp3", 120))
    texts = csv_lines(played[:6], True), csv_lines(played, True, STYLES["six"]), json_lines(played[:6])
    return ["".join(text).encode() for text in texts]


def _claim(statement, **fields):
    return claim_files.entry({"claim": statement, **fields}).claim


def witnesses(folder):
    hedge = _claim("regret <= sqrt(2*T*log(K))", algorithm="hedge", given=["eta <= 1/2"])
    values = {"K": Fraction(3), "T": Fraction(5), "eta": Fraction(1, 1000)}
    made = [
        Witness(hedge, values, Table.of(Block.of([[0, 1, 1]], 5))),
        Witness(_claim("exp(-x) <= 1 - x + x**2/2"), {"x": Fraction(-1)}),
    ]
    return [_saved(write_witness, folder, witness) for witness in made]


def proofs(folder):
    made = [
        _claim("exp(-x) <= 1 - x + x**2/2", given=["x >= 0"]),
        _claim("mistakes <= log2(K)", algorithm="halving", given=["best == 0"]),
    ]
    return [_saved(write_proof, folder, derive(claim)) for claim in made]


def _saved(write, folder, evidence):
    write(folder / "sample.json", evidence)
    return (folder / "sample.json").read_bytes()


READERS = {
    "formula": (formulas, read_formula, "txt"),
    "claim": (claims, claim_files.read, "toml"),
    "rule": (rules, read_rule, "toml"),
    "csv": (sheets, read_table, "csv"),
    "gzip": (packed, read_table, "csv.gz"),
    "npy": (arrays, read_table, "npy"),
    "instance": (instances, read_table, "json"),
    "log": (logs, read_log, "log"),
    "witness": (witnesses, read_evidence, "json"),
    "proof": (proofs, read_evidence, "json"),
}


class Overtime(BaseException):
    pass


def _overtime(*_):
    raise Overtime


def faults(name, cases, seed, folder):
    make, read, suffix = READERS[name]
    samples, path, results = make(folder), folder / f"case.{suffix}", 0
    for case in range(cases):
        draw = random.Random(f"{seed} {name} {case}")
        gentle = restructured if suffix == "json" else reworded if name == "rule" else None
        mutate = gentle if gentle and draw.random() < 0.7 else damaged
        path.write_bytes(data := mutate(draw.choice(samples), draw))
        signal.setitimer(signal.ITIMER_PROF, SECONDS)
        try:
            read(path)
            results += 1
        except (InputError, Undecided):
            pass
        except (Exception, Overtime):
            yield f"{name}, case {case}: {data[:600]!r}\n{traceback.format_exc(-3)[-900:]}"
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
    print(f"{name}: {results} of {cases} cases gave a result", flush=True)


def main(cases, seed="0", *names):
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    signal.signal(signal.SIGPROF, _overtime)
    warnings.simplefilter("error", RuntimeWarning)
    found = 0
    with tempfile.TemporaryDirectory() as folder:
        for name in names or READERS:
            for fault in faults(name, int(cases), seed, Path(folder)):
                print(fault, flush=True)
                found += 1
    return int(found > 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
