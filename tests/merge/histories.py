"""Random two-branch histories with a known right answer.

The model uses nothing of memkit's. It knows each lesson and section by a number that the text
does not show, and reads a result by looking for the exact text that it expects.
"""

import random
from collections import namedtuple
from graphlib import CycleError, TopologicalSorter
from itertools import combinations

WORDS = """pool cache retry index queue token clock shard proxy build quota lease socket schema
cursor worker bundle locale header backup driver mirror ledger thread upload router""".split()
LABELS = ("Why", "Apply when", "Source", "Scope", "Owner", "Verified")
SAYS = ("title", *LABELS[:-1])
ORIGIN = ("date", "Apply when", "Source")
TODAY = "2026-02-01"
#: `titles` and `members` are by section, in the file's order. The title "" is no title at all.
Store = namedtuple("Store", "lessons titles members")
Answer = namedtuple("Answer", "lessons titles homes")


class Conflict(Exception):
    pass


class Author:
    """Changes a store as people do. Few dates, sources and triggers, so that lessons share them."""

    def __init__(self, rng, store, first_number):
        self.rng, self.store, self.number = rng, store, first_number

    def fresh(self):
        self.number += 1
        return self.number

    def value(self, key):
        words, pick = self.rng.sample(WORDS, 7), self.rng.choice
        return {
            "title": f"{pick(['Pin', 'Drain', 'Never share'])} the {' '.join(words[:3])}",
            "Why": f"The {words[0]} broke the {' '.join(words[1:])}.",
            "Apply when": pick(WORDS[:8]),
            "Source": f"PR #{self.rng.randrange(8)}",
            "Scope": pick(["", "api/", "web/", "jobs/"]),
            "Owner": pick(["", "core", "infra"]),
        }[key]

    def add(self, day=TODAY, section=None, anywhere=False):
        lesson = {key: self.value(key) for key in SAYS} | {"date": day, "Verified": ""}
        self.store.lessons[number := self.fresh()] = lesson
        row = self.store.members[section or self.rng.choice(list(self.store.titles))]
        row.insert(self.rng.randint(0, len(row)) if anywhere else len(row), number)

    def add_section(self, day=TODAY):
        number = self.fresh()
        self.store.titles[number] = f"{self.rng.choice(WORDS).title()} {number}"
        self.store.members[number] = []
        self.add(day, number)

    def edit(self, number, *keys):
        lesson = self.store.lessons[number]
        changes = {key: self.value(key) for key in keys}
        if any(lesson[key] != value for key, value in changes.items()):
            lesson.update(changes, Verified="")

    def verify(self, number):
        self.store.lessons[number]["Verified"] = f"run {TODAY}: `make check{self.fresh()}`"

    def move(self, number, section):
        self.store.members[homes(self.store)[number]].remove(number)
        row = self.store.members[section]
        row.insert(self.rng.randint(0, len(row)), number)

    def prune(self, number):
        self.store.members[homes(self.store)[number]].remove(number)
        del self.store.lessons[number]

    def rename(self, section):
        self.store.titles[section] = f"{self.rng.choice(WORDS).title()} {self.fresh()}"

    def lower(self, section):
        self.store.titles[section] = self.store.titles.pop(section)

    def drop(self, section):
        for number in self.store.members.pop(section):
            del self.store.lessons[number]
        del self.store.titles[section]

    def act(self):
        pick, store = self.rng.choice, self.store
        acts = [self.add, self.add, lambda: self.add(anywhere=True), self.add_section]
        if store.lessons:
            number = pick(list(store.lessons))
            acts += [
                *[lambda: self.prune(number)] * 2,
                *[lambda: self.verify(number)] * 2,
                *[lambda: self.edit(number, pick(SAYS))] * 2,
                lambda: self.edit(number, "title"),
                lambda: self.edit(number, "Scope", pick(["Scope", "Why", "title"])),
                lambda: self.edit(number, "title", "Why"),
                *[lambda: self.move(number, pick(list(store.titles)))] * 2,
                *[lambda: self.move(number, homes(store)[number])] * 2,
            ]
        if titled := [section for section, title in store.titles.items() if title]:
            acts += [lambda: self.rename(pick(titled)), lambda: self.lower(pick(titled))]
            acts += [lambda: self.drop(pick(titled))] * (len(store.titles) > 1)
        pick(acts)()


def founded(rng, size):
    founder = Author(rng, Store({}, {1: rng.choice(["", "Gotchas"])}, {1: []}), 1)
    for _ in range(size):
        day = rng.choice(["2026-01-02", "2026-01-09", "2026-01-20", TODAY])
        (founder.add_section if rng.random() < 0.2 else founder.add)(day)
    for number in founder.store.lessons:
        if rng.random() < 0.2:
            founder.verify(number)
    return founder.store


def history(seed):
    """A base, and the stores that two branches made of it."""
    rng = random.Random(seed)
    base = founded(rng, rng.choice([0, 2, 4, 6, 12]))
    return [base, *(_branch(rng, base, first) for first in (100_000, 200_000))]


def _branch(rng, base, first_number):
    author = Author(rng, copied(base), first_number)
    for _ in range(rng.randint(1, 4)):
        before = copied(author.store)
        author.act()
        if not _is_legible(base, author.store):
            author.store = before
    return author.store


def _is_legible(base, store):
    """Whether the text still tells what happened. If not, no merge could know."""
    owners = {lesson["title"]: number for number, lesson in base.lessons.items()}
    if any(owners.get(lesson["title"], n) != n for n, lesson in store.lessons.items()):
        return False
    origins = [[lesson[key] for key in ORIGIN] for lesson in base.lessons.values()]
    for number in base.lessons.keys() & store.lessons.keys():
        old, new = base.lessons[number], store.lessons[number]
        origin = [new[key] for key in ORIGIN]
        has_own_origin = origin == [old[key] for key in ORIGIN] and origins.count(origin) == 1
        if not (old["title"] == new["title"] or old["Why"] == new["Why"] or has_own_origin):
            return False
    for section in base.titles.keys() & store.titles.keys():
        is_renamed = base.titles[section] != store.titles[section]
        if is_renamed and not set(base.members[section]) & set(store.members[section]):
            return False
    # A title at the top of a file that was empty reads as the file's own.
    return bool(base.lessons or store.members.get(1) or list(store.titles) == [1])


def copied(store):
    return Store(
        {number: dict(lesson) for number, lesson in store.lessons.items()},
        dict(store.titles),
        {section: list(row) for section, row in store.members.items()},
    )


def homes(store):
    return {number: section for section, row in store.members.items() for number in row}


def text_of(store, newline="\n"):
    blocks = []
    for section, title in store.titles.items():
        blocks += [f"# {title}\n"] * bool(title)
        blocks += [_entry(store.lessons[number]) for number in store.members[section]]
    return "\n".join(blocks).replace("\n", newline)


def _entry(lesson):
    fields = "".join(f"{label}: {lesson[label]}\n" for label in LABELS if lesson[label])
    return f"## {lesson['title']}  <!-- {lesson['date']} -->\n{fields}"


def _three_way(old, mine, other):
    if len({old, mine, other}) == 3:
        raise Conflict
    return other if mine == old else mine


def _merged(versions, combine):
    """One dictionary of three. What one side removed, the other must have left alone."""
    result = {}
    for key in versions[1] | versions[2]:
        old, mine, other = (version.get(key) for version in versions)
        if mine is not None and other is not None:
            result[key] = combine(old, mine, other)
        elif old is None:
            result[key] = other if mine is None else mine
        elif old not in (mine, other):
            raise Conflict
    return result


def _lesson(old, mine, other):
    """Evidence stays only with the very words that it was for."""
    result = {key: _three_way(old[key], mine[key], other[key]) for key in (*SAYS, "date")}
    proofs = [s["Verified"] for s in (mine, other) if all(s[key] == result[key] for key in SAYS)]
    new = [proof for proof in proofs if proof not in ("", old["Verified"])]
    is_untouched = proofs and mine["Verified"] == other["Verified"]
    return result | {"Verified": new[0] if new else mine["Verified"] if is_untouched else ""}


def right_answer(stores):
    """The merged lessons and sections, or None if the branches really disagree."""
    try:
        lessons = _merged([store.lessons for store in stores], _lesson)
        titles = _merged([store.titles for store in stores], _three_way)
        places = [{n: s for n, s in homes(store).items() if n in lessons} for store in stores]
        sections = _merged(places, _three_way)
    except Conflict:
        return None
    return Answer(lessons, titles, sections) if set(sections.values()) <= set(titles) else None


def _unordered(block):
    """Two fields that were added at one place may stand in either order."""
    heading, *fields = block.splitlines(keepends=True) or [""]
    return heading, *sorted(fields)


def _read(text, answer):
    """The store that `text` spells, if it is made of just the expected blocks."""
    titles = {f"# {title}\n": section for section, title in answer.titles.items()}
    lessons = {_unordered(_entry(lesson)): number for number, lesson in answer.lessons.items()}
    members = {section: [] for section, title in answer.titles.items() if not title}
    for block in text.replace("\n\n", "\n\0").split("\0") if text else ():
        if block in titles:
            members[titles.pop(block)] = []
        elif _unordered(block) in lessons and members:
            members[list(members)[-1]].append(lessons.pop(_unordered(block)))
        else:
            return None
    return Store(answer.lessons, {section: answer.titles[section] for section in members}, members)


def _is_in_order(result, rows):
    """Whether each two items stand as the sides have them. Where those contradict, any way."""
    ranks = [{item: at for at, item in enumerate(row) if item in result} for row in rows]
    common = [item for item in ranks[0] if item in ranks[1] and item in ranks[2]]
    wanted, stirred = [], [set(), set()]
    for a, b in combinations(common, 2):
        turned = [rank[a] > rank[b] for rank in ranks[1:]]
        wanted.append((b, a) if any(turned) else (a, b))
        for side in (0, 1):
            stirred[side] |= {a, b} if turned[side] else set()
    sorter = TopologicalSorter()
    for first, second in wanted:
        sorter.add(second, first)
    try:
        sorter.prepare()
    except CycleError:
        wanted = [pair for pair in wanted if not set(pair) <= stirred[0] | stirred[1]]
    # What one side put here keeps its place among those that the other side left in theirs.
    for rank, unsteady in zip(ranks[1:], reversed(stirred), strict=True):
        steady = [item for item in rank if item not in unsteady]
        is_everywhere = set(common).issuperset
        wanted += [pair for pair in combinations(steady, 2) if not is_everywhere(pair)]
    return all(result.index(a) < result.index(b) for a, b in wanted if (b, a) not in wanted)


def outcome(stores, text, newline="\n"):
    """How a merge ended. `text` is None if it reported a conflict."""
    answer = right_answer(stores)
    if text is None:
        return "needless conflict" if answer else "real conflict"
    result = answer and _read(text.replace(newline, "\n"), answer)
    if not result or text != text.replace(newline, "\n").replace("\n", newline):
        return "wrong"
    is_right = (
        (homes(result), result.titles) == (answer.homes, answer.titles)
        and _is_in_order(list(result.titles), [list(store.titles) for store in stores])
        and all(
            _is_in_order(row, [store.members.get(section, []) for store in stores])
            for section, row in result.members.items()
        )
    )
    return "right" if is_right else "wrong"
