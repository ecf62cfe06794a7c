"""What the tests of exports share. Those that need coqc are marked `interop`."""

import re
import shutil
from contextlib import suppress

import pytest

from regretkit_proofs import coq
from regretkit_proofs.coq.library import IMPORTS, SETTINGS, identifiers, joined, needed, whole_library
from regretkit_reference.effort import Budget

LONGEST_FILE = 4 * 10**6  # characters
STANDARD_AXIOMS = {
    "ClassicalDedekindReals.sig_forall_dec",
    "ClassicalDedekindReals.sig_not_dec",
    "Classical_Prop.classic",
    "FunctionalExtensionality.functional_extensionality_dep",
}


def needs_coq(test):
    return pytest.mark.interop(pytest.mark.skipif(not shutil.which("coqc"), reason="no coqc")(test))


def checked(source):
    return coq.run_coqc(source, Budget.of(600))


def assert_accepted(source):
    verdict = checked(source)
    assert verdict.accepted, verdict.output
    assert verdict.axioms and set(verdict.axioms) <= STANDARD_AXIOMS


def _without_repeats(proof, module, earlier):
    """An arithmetic lemma that an earlier module has, word for word and with the same proof, is cited."""
    paragraphs = proof.split("\n\n")
    for place, paragraph in enumerate(paragraphs):
        if lemma := re.search(r"^Lemma (real\d+) :", paragraph, re.MULTILINE):
            own = f"{module}.{lemma[1]}"
            if (first := earlier.setdefault(paragraph.replace(lemma[1], "real"), own)) != own:
                paragraphs[place] = f"Notation {lemma[1]} := {first}."
    return "\n\n".join(paragraphs)


def together(exports):
    """One file with a module for each, since most of a small file's time goes on what all of them share."""
    named, earlier = {f"Proof{n}": each for n, each in enumerate(exports)}, {}
    bodies = {name: f"{x.page}\n{_without_repeats(x.proof, name, earlier)}" for name, x in named.items()}
    library = joined(needed(whole_library(), identifiers("\n".join(bodies.values()))))
    modules = [f"Module {name}.\n{body}\nEnd {name}." for name, body in bodies.items()]
    claims = ", ".join(f"{name}.claim" for name in bodies)
    ending = f"Definition claims := ({claims}).\nPrint Assumptions claims."
    return "\n".join([IMPORTS, SETTINGS, library, *modules, ending])


def rejections(exports):
    """What Coq says of each export that it does not accept on its standard axioms, by the export's name."""
    if len(exports) == 1 or sum(len(each.proof) for each in exports.values()) <= LONGEST_FILE:
        verdict = checked(together(exports.values()))
        if verdict.accepted and verdict.axioms and set(verdict.axioms) <= STANDARD_AXIOMS:
            return {}
        if len(exports) == 1:
            return dict.fromkeys(exports, verdict.output)
    pairs, half = list(exports.items()), len(exports) // 2  # neighbours tend to share lemmas
    return rejections(dict(pairs[:half])) | rejections(dict(pairs[half:]))


def assert_nine_tenths_pass(exporters, longest):
    """A proof of more characters than `longest` counts as a failure, since those few are slow to check."""
    exports = {}
    for name, exporter in exporters.items():
        with suppress(coq.CannotExport):
            if len((export := exporter()).proof) <= longest:
                exports[name] = export
    rejected = rejections(exports)
    assert len(exports) - len(rejected) >= 0.9 * len(exporters), (rejected, exporters.keys() - exports.keys())


def assert_assumes_nothing(source):
    assert re.findall(r"Theorem (\w+)", source) == ["claim"]
    assert source.endswith("Qed.\n\nPrint Assumptions claim.\n")
    assert not re.search(r"Admitted|admit|Axiom|Parameter|Hypothesis", source)


def page(source):
    """Without its comments and line breaks."""
    return " ".join(re.sub(r"\(\*.*?\*\)", "", source.partition("(* ---")[0], flags=re.DOTALL).split())
