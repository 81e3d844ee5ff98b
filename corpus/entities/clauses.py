"""Writes en/clauses.txt and vi/clauses.txt from clauses.toml, the term lists and a seed."""

import re
import tomllib
from pathlib import Path
from random import Random

from clinscribe.entities.train.corpus import read_terms
from clinscribe.training.noise import one_wording

HERE = Path(__file__).parent
PASSAGES = 1200
# In "T shows no P", the test was done.
DONE_ANYWAY = re.compile(r"^T\b")


class Writer:
    def __init__(self, language, bank):
        self.bank, self.rng = bank, Random(0)
        files = sorted((HERE / "terms" / language).glob("*.txt"))
        listed = [pair for path in files for pair in read_terms(path.read_text(encoding="utf-8"))]
        self.terms = {
            slot: [" ".join(term) for its, term in listed if its == type and len(term) < 4 and "".join(term).isalpha()]
            for slot, type in bank["types"].items()
        }

    def filled(self, clause, assertion):
        def term(slot, said):
            return f"[{self.rng.choice(self.terms[slot])}|{self.bank['types'][slot]}{f',{said}' * (said != 'present')}]"

        def several(_):
            comma, *last = self.bank["lists"]
            *others, final = ["P"] * self.rng.choice([1, 1, 1, 2, 3, 4])
            return comma.join(others) + self.rng.choice(last) + final if others else final

        clause = re.sub(r"\bPP\b", several, one_wording(clause, self.rng))
        clause = DONE_ANYWAY.sub(lambda _: term("T", "present"), clause)
        clause = re.sub(r"\b[PDST]\b", lambda slot: term(slot[0], assertion), clause)
        return " ".join(re.sub(r"\bR\b", lambda _: self.rng.choice(self.bank["relatives"]), clause).split())

    def statement(self, voice, count):
        said = self.rng.choices([*voice, "present"], k=count)
        clauses = [self.filled(self.rng.choice(voice[each]), each) for each in said]
        return "".join(self.rng.choice(self.bank["joins"]) * bool(at) + each for at, each in enumerate(clauses)) + "."

    def exchange(self):
        asked, said = self.bank["asked"], self.rng.choice(["present", "absent"] * 3 + ["past", "possible"])
        more = self.rng.random() < 0.3 and said in ("present", "absent")
        answer = self.filled(self.rng.choice(asked[said]), said)
        answer += f" {self.statement(self.bank['voices']['patient'], 1)}" if more else ""
        return f"{self.filled(self.rng.choice(asked['questions']), said)}\n{answer}"

    def passage(self):
        if self.rng.random() < 0.2:
            return "\n".join(self.exchange() for _ in range(self.rng.randint(1, 3)))
        return self.statement(self.rng.choice([*self.bank["voices"].values()]), self.rng.choice([1, 2, 2, 2, 3, 3]))


if __name__ == "__main__":
    for language, bank in tomllib.loads((HERE / "clauses.toml").read_text(encoding="utf-8")).items():
        writer = Writer(language, bank)
        passages = "\n\n".join(writer.passage() for _ in range(PASSAGES)).replace(" '", "'")
        (HERE / language / "clauses.txt").write_text(f"# Written by clauses.py.\n\n{passages}\n", encoding="utf-8")
