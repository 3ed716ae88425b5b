"""Whether a command line runs what an entry spells out, or only what the entry advises."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile

from memkit.ledger import triggers
from memkit.ledger.entry import Entry
from memkit.search import words
from memkit.shell import cmdline, effects
from memkit.shell.cmdline import Command

_MOST_WORDS, _LONGEST_ROW, _OF_ONE_ENTRY = 300, 1000, 32
#: These take several goals in any order, where other programs take one subcommand.
_TAKE_GOALS = ("make", "mvn", "mvnw", "gradle", "gradlew", "rake", "sbt")
#: Hints take any word for a program. These only tell an author's command from a phrase.
_PROGRAMS = frozenset(
    """git gh glab hg svn docker podman kubectl helm kustomize terraform tofu pulumi ansible vagrant
    ansible-playbook aws az gcloud gsutil fly heroku vercel wrangler firebase supabase cdk sam npm
    npx pnpm pnpx yarn bun bunx deno node tsc vite jest vitest eslint prettier playwright prisma
    turbo nx ng python pip pipx uv uvx poetry pdm conda pytest tox nox ruff mypy alembic manage.py
    django-admin flask celery dbt pre-commit cargo rustup go make cmake ninja bazel just mvn mvnw
    gradle gradlew sbt dotnet swift xcodebuild pod flutter dart adb bundle gem rake rails rspec
    composer php mix nix brew apt apt-get dnf apk systemctl psql mysql sqlite3 redis-cli pg_dump
    curl wget ssh scp rsync rm mv cp ln chmod chown kill pkill tar sh bash""".split()
)
_ROUTINE = ("git add .", "git add -A", "git commit -m x", "git push")
_PLACEHOLDER = r"<[\w -]+>|\$\{?\w+\}?|\.\.\.(?<![/\w]...)|…"
#: A clause that tells the reader what to run or write, and what follows if that is no warning.
_ADVICE = (
    r"(?im)(?:^\W*|[.;:!→—] |, so |\binstead,? |\b(?:must|should) )(?:always |just )?"
    r"(?:use|run|call|prefer|try|add|pass|\w+ with) (?:(?:it )?with )?"
    r"(?:`(?P<quoted>[^`\n]+)`|(?P<plain>[^`\n]+?)"
    r"(?=[.,;](?: |$)|$| (?:instead|before|first|which|because|rather|only|with|for|to)\b))"
    r"(?P<unconditional>[.;]|$|, (?:which|not)\b"
    r"| (?:instead|before|first|which|because|rather|for|to|when|here)\b)?"
)


def spelled_out(entry: Entry, line: Sequence[Command]) -> str:
    """Find the longest item of Apply when that the line runs, unless it runs the entry's remedy."""
    for trigger in sorted(triggers.commands(entry.apply_when), key=len, reverse=True):
        if _makes_the_mistake(entry, _parsed(trigger), line):
            return trigger
    return ""


def written_triggers(entry: Entry) -> list[str]:
    """List the entry's commands that count in a text for a file, too."""
    found = []
    for trigger in triggers.commands(entry.apply_when):
        if _counts_when_written(entry, trigger) and not advises(entry, trigger):
            found.append(trigger)
    return found


def is_written(entry: Entry, trigger: str, text: str) -> bool:
    """Tell whether a text has one of `written_triggers`, as it is spelled or with more to it."""
    if triggers.has_name(text, trigger):
        return True
    wanted = _parsed(trigger)
    for row in text.replace("\\\n", " ").split("\n") if wanted else ():
        may_run_it = wanted[0].program in row and len(row) < _LONGEST_ROW
        if may_run_it and _makes_the_mistake(entry, wanted, _parsed(row)):
            return True
    return False


def usable(entry: Entry) -> list[str]:
    """List the entry's triggers that a line could run, or that a file could have as a command."""
    found = triggers.commands(entry.apply_when)
    return [one for one in found if _parsed(one) or _counts_when_written(entry, one)]


def cues_of(trigger: str) -> tuple[str, str]:
    """Choose two cues that a line has if it runs a command. An option may be spelled otherwise."""
    wanted = _parsed(trigger)
    if not wanted:
        return words.two_cues(trigger)
    program, *rest = _words(wanted[-1])
    operands = " ".join(word for word in rest if not word.startswith("-"))
    of_the_program = words.two_cues(_program(program))[0]
    of_an_operand = words.two_cues(operands)[0]
    return of_an_operand or of_the_program, of_the_program or of_an_operand


def is_one(entry: Entry, trigger: str) -> bool:
    """Tell whether a trigger is meant as a command, and would bring the entry as one."""
    wanted = _parsed(trigger)
    if not wanted:
        return False
    if _counts_when_written(entry, trigger):
        return True
    if not all(map(effects.may_be_held, wanted)):
        return False
    if re.match(r"\S+\.(?:sh|ps1)(?: |$)|\./|(?:\S+/)?(?:bin|scripts?)/[\w-]+(?: |$)", trigger):
        return not trigger.endswith("/") and (" " in trigger or _is_a_program_file(trigger))
    is_known = (
        _program(_words(wanted[0])[0]) in _PROGRAMS or _program(trigger.split()[0]) in _PROGRAMS
    )
    return " " in trigger and is_known


def is_the_remedy(entry: Entry, trigger: str) -> bool:
    """Tell whether running a trigger, just as it is written, follows the entry's advice."""
    wanted = _parsed(trigger)
    return bool(wanted) and not _makes_the_mistake(entry, wanted, wanted)


def is_routine(trigger: str) -> bool:
    """Tell whether a trigger takes in a command with which all work ends."""
    wanted = _parsed(trigger)
    return bool(wanted) and any(_runs_all(_parsed(line), wanted) for line in _ROUTINE)


def is_another_command(entry: Entry, line: Sequence[Command]) -> bool:
    """Tell whether the line runs a program that the entry names, but not as the entry has it.

    Whoever spelled out `git push --force` has said that `git push` is fine.
    """
    programs: set[str] = set()
    for command in line:
        runs_another = command.program in ("npx", "bunx", "pnpx")
        programs.update(map(_program, _words(command)[: 1 + runs_another]))
    for trigger in triggers.commands(entry.apply_when):
        if any(_program(_words(wanted)[0]) in programs for wanted in _parsed(trigger)):
            return True
    return any(_runs_all(line, remedy) for remedy in map(_parsed, advised(entry)) if remedy)


def advised(entry: Entry) -> list[str]:
    """List the commands and the code that the title or the Why tells the reader to use."""
    return [advice["quoted"] or advice["plain"] for advice in _advice_in(entry)]


def advises(entry: Entry, text: str) -> bool:
    return any(text in advice for advice in advised(entry))


def advises_name(entry: Entry, name: str) -> bool:
    return any(triggers.has_name(advice, name) for advice in advised(entry))


def _makes_the_mistake(entry: Entry, wanted: Sequence[Command], line: Sequence[Command]) -> bool:
    if not wanted or not _runs_all(line, wanted):
        return False
    # Only a safe form of the command itself excuses it: `down` is no remedy for `down -v`.
    safe_forms = []
    for remedy in _remedies(entry, wanted[-1]):
        if _runs_all(line, remedy):
            safe_forms += [part for part in remedy if _runs(part, wanted[-1])]
    for command in line:
        is_a_remedy = any(_runs(command, form) for form in safe_forms)
        if _runs(command, wanted[-1]) and not is_a_remedy:
            return True
    return False


def _counts_when_written(entry: Entry, trigger: str) -> bool:
    is_plainly_one = " -" in trigger or f"`{trigger}`" in entry.apply_when
    return is_plainly_one and " " in trigger and len(words.bare(trigger)) > 1


def _is_a_program_file(path: str) -> bool:
    return not re.search(r"\*|\.(?!sh$|ps1$)\w+$", path)


def _advice_in(entry: Entry) -> list[re.Match[str]]:
    return list(re.finditer(_ADVICE, f"{entry.title}\n{entry.why}"))


@lru_cache(_OF_ONE_ENTRY)
def _parsed(text: str) -> Sequence[Command]:
    """Read an author's command. A bare program or a function is none, but a script's path is."""
    if text.isidentifier() or re.search(r"^[\w.]+\(", text):
        return []
    line = list(cmdline.commands(re.sub(_PLACEHOLDER, "", text), "", depth=0))
    is_bare = len(line) == 1 and len(_words(line[0])) < 2
    is_a_script = re.fullmatch(r"\S*/\S+|\S+\.(?:sh|ps1)", text)
    return [] if is_bare and not is_a_script else [one for one in line if one.program]


def _remedies(entry: Entry, trigger: Command) -> list[Sequence[Command]]:
    """List the commands that the entry advises.

    Advice that only repeats the trigger must stand without a condition, such as "only after…".
    """
    remedies: list[Sequence[Command]] = []
    for advice in _advice_in(entry):
        text = advice["quoted"] or advice["plain"]
        if text.startswith("-"):
            remedies.append([trigger._replace(arguments=[*trigger.arguments, *text.split()])])
            continue
        remedy = _parsed(text)
        if advice["unconditional"] is not None or not all(_runs(trigger, part) for part in remedy):
            remedies.append(remedy)
    return remedies


def _runs_all(line: Sequence[Command], wanted: Sequence[Command]) -> bool:
    return all(any(_runs(command, part) for command in line) for part in wanted)


def _runs(command: Command, wanted: Command) -> bool:
    """Test whether `command` is `wanted`, perhaps with more to it or behind another program."""
    said = _words(command)
    first, *rest = _words(wanted)
    if not all(word in command.wrappers for word in wanted.wrappers if "=" in word):
        return False
    if not rest:  # A script's name counts only where it is run.
        is_given_to_a_shell = bool(command.scripts()) and command.operands
        ran = command.operands[0] if is_given_to_a_shell else command.path
        return cmdline.name_of(ran) == first and _is_the_same_script(ran, wanted.path)
    if _program(first) in _TAKE_GOALS:
        return _program(said[0]) == _program(first) and _pieces(rest) <= _pieces(said[1:])
    starts = [at for at, word in enumerate(said) if _program(word) == _program(first)]
    return any(_has_arguments(said[at + 1 :], rest) for at in starts)


def _is_the_same_script(one: str, other: str) -> bool:
    """Compare two paths from their ends, as far as both go."""
    ends = [reversed(re.findall(r"[^/\\]*[^/\\.]", path.lower())[:-1]) for path in (one, other)]
    return all(mine == theirs for mine, theirs in zip(*ends, strict=False))


def _has_arguments(given: list[str], wanted: list[str]) -> bool:
    """Subcommands must follow each other, with only options between. The rest may be anywhere."""
    subcommands = list(takewhile(lambda word: re.fullmatch(r"[a-z][a-z:_-]*", word), wanted))
    awaited = list(subcommands)
    may_be_a_value = False
    own = given  # What follows the last subcommand.
    for at, word in enumerate(given):
        if awaited and word.lower() == awaited[0]:
            del awaited[0]
            own = given[at + 1 :]
        elif awaited and not (may_be_a_value or word.startswith(("-", "+"))):
            return False
        may_be_a_value = word.startswith("-") and "=" not in word
    present = _pieces(given)
    for piece in _pieces(wanted[len(subcommands) :]) - present:
        is_a_longer_path = any(word.endswith(f"/{piece}") for word in present)
        if not (is_a_longer_path or _has_other_form(piece, _pieces(own))):
            return False
    return not awaited


def _words(command: Command) -> list[str]:
    """List a command's words, from the tool that has subcommands of its own, such as `uv`."""
    tool = [word for word in command.wrappers if word in effects.TOOLS]
    is_the_tools_own = tool and "run" not in command.wrappers
    said = [*(tool if is_the_tools_own else []), command.program, *command.arguments[:_MOST_WORDS]]
    if _program(said[0]) == "python" and said[1:] and said[1].endswith(".py"):
        del said[0]
    spaced = []
    for word in said:
        spaced += ["docker", "compose"] if word == "docker-compose" else [word]
    return spaced


def _program(word: str) -> str:
    return re.sub(r"^(python|pip)[\d.]+$|(?<=.)@.*", r"\1", cmdline.name_of(word))


def _pieces(arguments: list[str]) -> set[str]:
    """Put arguments into one spelling: `-rf` is two flags, and `--to=x` is a flag and a word."""
    found: set[str] = set()
    for argument in arguments:
        for word in argument.split("=", 1) if argument.startswith("-") else [argument]:
            if re.fullmatch(r"-[A-Za-z]{1,4}", word):
                found.update(f"-{letter}" for letter in word[1:])
            elif word:
                found.add(word.lower().removeprefix("./").rstrip("/") or word)
    return found


def _has_other_form(flag: str, given: set[str]) -> bool:
    """Look for `-f` in place of `--force`, or the reverse."""
    if flag.startswith("--"):
        return "-" not in flag[2:] and flag[1:3] in given
    if not flag.startswith("-"):
        return False
    return any(word.startswith(f"-{flag}") and word[2:].isalpha() for word in given)
