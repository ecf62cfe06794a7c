"""Vowpal Wabbit's JSON, for --dsjson and for --json, as rows with the usual names."""

from collections.abc import Iterator

from regretkit.formats.numerals import exact
from regretkit.logs.records import Json, Record
from regretkit_reference.errors import InputError

_PARTS = ("action", "cost", "probability")  # of a label, in the order of its text form


def is_vowpal(record: Record) -> bool:
    return bool(actions(record)) or "cost" in _label(record)


def actions(record: Record) -> list[Json]:
    listed = record.get("_multi", _object(record.get("c")).get("_multi"))
    return listed if isinstance(listed, list) else []


def plain_records(source: str, records: Iterator[tuple[int, Record]]) -> Iterator[tuple[int, Record]]:
    counts = set()
    for line, record in records:
        try:
            counts.add(len(actions(record)))
            plain = _plain(record)
            if len(counts) > 1:
                raise ValueError("the number of actions changes, and a rule has a fixed set of arms")
        except ValueError as fault:
            raise InputError(f"{source}, row {line}: {fault}") from None
        yield line, plain


def _plain(record: Record) -> Record:
    """Arms count from 0. The actions' features are kept, since they show if the actions change places."""
    if record.get("_skipLearn") is True or exact(record.get("pdrop", "0")):
        raise ValueError(
            "an event was skipped or dropped, and a log must hold every round that was learnt from"
        )
    offered = actions(record)
    labels = [
        _label(record),
        *(_label(_object(each)) | {"index": str(at)} for at, each in enumerate(offered)),
    ]
    costed = [label for label in labels if "cost" in label]
    if len(costed) != 1:
        raise ValueError(f"a round needs one label with a cost, and this has {len(costed)}")
    label = costed[0]
    # With a list of actions, the label's own action is only a name.
    if "index" not in label and ("action" not in label or (offered and "a" not in record)):
        raise ValueError("the label does not say which action was played; it needs _labelIndex")
    arm = exact(label["index"]) if "index" in label else exact(label["action"]) - 1
    plain: Record = {"arm": str(arm), "cost": label["cost"], "_multi": offered}
    ranking, probabilities = record.get("a"), record.get("p")
    if not (isinstance(ranking, list) and isinstance(probabilities, list)):
        return plain | {"p": label.get("probability")}
    arms = [exact(each) - 1 for each in ranking]
    if sorted(arms) != list(range(len(probabilities))):
        raise ValueError(
            f"'a' must list each of the actions 1 to {len(probabilities)} once, as 'p' follows it"
        )
    if arms[:1] != [arm]:
        raise ValueError("the label is not for the first action in 'a', which is the one that was played")
    return plain | {"p": [probabilities[place] for place in sorted(range(len(arms)), key=arms.__getitem__)]}


def _label(record: Record) -> Record:
    """Its parts by their names in lower case, from any of the three ways to write them."""
    whole = record.get("_label")
    parts = dict(zip(_PARTS, whole.split(":"), strict=False)) if isinstance(whole, str) else _object(whole)
    loose = {name[6:].lstrip("_"): value for name, value in record.items() if name.startswith("_label")}
    return {name.lower(): value for name, value in (parts | loose).items() if name}


def _object(value: Json) -> Record:
    return value if isinstance(value, dict) else {}
