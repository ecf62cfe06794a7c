"""Reading a proof file as it is written, with no check."""

from regretkit.formats import documents, proof


def read_proof(path):
    return proof.proof_in(documents.read(path, proof.KIND))
