"""Random two-branch histories with a known right answer, run through real git."""

import random

from memkit.ledger.parse import parse
from tests.support import GOTCHAS, entry

FIELDS = ("title", "why", "when", "source")
WORDS = "pool cache retry index queue token clock shard proxy build quota lease".split()


def lesson(rng, number):
    """Few sources and triggers, so that entries share lines as real ones do."""
    return {
        "title": f"Lesson {number} on the {rng.choice(WORDS)}",
        "why": f"Incident {number}: " + " ".join(rng.sample(WORDS, 5)),
        "when": rng.choice(WORDS[:3]),
        "source": rng.choice(["PR #1", "PR #2"]),
    }


def branch_off(rng, base, first_number):
    """The states of a branch after each commit. It changes an existing lesson once at most."""
    state, states = dict(base), []
    untouched = rng.sample(sorted(base), len(base))
    for number in range(first_number, first_number + rng.randint(1, 3)):
        move = rng.choice(["append", "append", "edit", "prune"]) if untouched else "append"
        if move == "append":
            state[number] = lesson(rng, number)
        elif move == "prune":
            del state[untouched.pop()]
        else:
            target, field = untouched.pop(), rng.choice(FIELDS)
            state[target] = state[target] | {field: f"{state[target][field]} again {number}"}
        states.append(dict(state))
    return states


def right_answer(base, ours, theirs):
    """The merged lessons, or None if the branches really disagree."""
    merged = []
    for number in ours.keys() | theirs.keys():
        old, mine, other = base.get(number), ours.get(number), theirs.get(number)
        if not (mine and other):
            if old and (mine or other) != old:
                return None
            merged += [] if old else [mine or other]
        elif any(len({old[f], mine[f], other[f]}) == 3 for f in FIELDS):
            return None
        else:
            merged.append({f: other[f] if mine[f] == old[f] else mine[f] for f in FIELDS})
    return merged


def text_of(lessons, newline="\n"):
    return "\n".join(entry(**fields, day="2026-01-02") for fields in lessons).replace("\n", newline)


def judge(text, expected, newline):
    found = [item.text.replace(newline, "\n") for item in parse(text).entries]
    is_whole = sorted(found) == sorted(text_of([fields]) for fields in expected)
    return is_whole and text == "\n".join(found).replace("\n", newline)


def play(repo, seed):
    """Run one history in a repository that has a first commit, and say how it ended."""
    rng = random.Random(seed)
    newline, command = rng.choice(["\n", "\r\n"]), rng.choice(["merge", "rebase"])
    base = {number: lesson(rng, number) for number in range(rng.choice([0, 3, 6, 12]))}
    sides = {"ours": branch_off(rng, base, 100), "theirs": branch_off(rng, base, 200)}

    def commit(state):
        repo.write(GOTCHAS, text_of(state.values(), newline))
        repo.git("add", GOTCHAS)
        repo.git("commit", "-qnm", "Change")

    repo.git("checkout", "-qfB", "base", "main")
    if base:
        commit(base)
    for name, states in sides.items():
        repo.git("checkout", "-qB", name, "base")
        for state in states:
            commit(state)
    expected = right_answer(base, sides["ours"][-1], sides["theirs"][-1])
    if repo.call("git", command, "--no-verify", "ours").code:
        repo.git(command, "--abort")
        return "real conflict" if expected is None else "needless conflict"
    return "right" if expected is not None and judge(repo.read(), expected, newline) else "wrong"
