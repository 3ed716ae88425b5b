"""What a Source line cites in this repository: paths, symbols in them, and bare names."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple

_TOKEN = re.compile(
    r"`([^`\n]+)`|\[[^\[\]\n]*\]\(([^\s()]+)\)|\"([^\"\n]+)\"|((?:\{(?:[^\s{}]|\{[^\s{}]*+\})*+\}|(?!->)[^\s,;`|、，；→])+)"
)
_PATH = re.compile(
    r"(?P<path>[^#:]+?)(?:(?::L?|#L)\d[\dL:C-]*|:\w+|"
    r"(?:#|::)(?P<symbol>[^\W\d][\w.:#-]*)(?:\(\)|\[.*)?)?"
)
_NAME = r"[A-Za-z_][\w]*(?:(?:\.|::|#)[A-Za-z_]\w*)*(?:\(\))?"
_EXTENSION = re.compile(r"\.[A-Za-z]\w{0,9}$")
_DOMAINS = (".com", ".org", ".net", ".io", ".dev", ".co", ".ai", ".app", ".edu", ".gov")
_EXTENSIONS = frozenset(
    """c cc cfg cpp cs css ex go h html ini java js json jsx kt lock md mjs php py rb rs rst scala
    sh sql swift tf toml ts tsx txt vue xml yaml yml""".split()
)
_BRACES = r"\{([^{}]*)\}"
_MOST_GLOBS = 256
_BARE_FILES = ("Makefile", "Dockerfile", "Justfile", "Gemfile", "Jenkinsfile", "Procfile")


class Citation(NamedTuple):
    #: Relative to the root, with forward slashes; empty for a bare name.
    path: str
    symbol: str = ""
    #: The path as the Source line spells it.
    written: str = ""
    backticked: bool = False
    #: It follows a word and a colon, which may name another repository.
    qualified: bool = False

    @property
    def is_glob(self) -> bool:
        return any(mark in self.path for mark in "*?{")

    @property
    def is_plainly_a_path(self) -> bool:
        """`src/db.py` is; `and/or`, `org/repo` and `Node.js` only might be."""
        ends_as_one = self.written.endswith("/") or _EXTENSION.search(self.path)
        return bool(ends_as_one) and "/" in self.written.replace("\\", "/") and not self._is_unsure

    @property
    def is_plainly_a_file(self) -> bool:
        """`db.py` is; `Node.js` and `os.path` are not."""
        stem, _, extension = self.path.rpartition(".")
        is_product = extension == "js" and stem.istitle()
        return extension in _EXTENSIONS and not is_product and not self._is_unsure

    @property
    def _is_unsure(self) -> bool:
        return self.is_glob or self.qualified or "+" in self.path


def citations(source: str, *, upward: bool = False) -> Iterator[Citation]:
    """URLs, issue numbers and absolute paths are left out, and so is `../x` unless `upward`."""
    previous = ""
    for code, link, quoted, bare in _TOKEN.findall(source):
        token = (code or link or quoted or _trimmed(bare)).strip()
        qualified, previous = previous.endswith(":"), bare
        if (cited := _path(token)) and (upward or cited.path.split("/")[0] != ".."):
            yield cited._replace(backticked=bool(code), qualified=qualified)
        elif code and re.fullmatch(_NAME, token):
            yield Citation("", token.removesuffix("()"), backticked=True)


def _trimmed(token: str) -> str:
    """A token without the punctuation of the sentence around it."""
    token = token.lstrip("(<>'").rstrip(".:!?>'…")
    return token.rstrip(").") if token.count(")") > token.count("(") else token


def _path(token: str) -> Citation | None:
    match = _PATH.fullmatch(token)
    if (
        not match
        or token.startswith(("/", "~", "$", "-", "\\"))
        or token.partition("/")[0].endswith(_DOMAINS)
    ):
        return None
    written = match["path"]
    path = posixpath.normpath(written.replace("\\", "/").replace("%20", " "))
    could_be_one = (
        "/" in written
        or "\\" in written
        or _EXTENSION.search(path)
        or "*." in path
        or path in _BARE_FILES
    )
    is_a_sketch = "..." in path.replace("[...", "") or "<" in path
    if not could_be_one or path == "." or is_a_sketch:
        return None
    return Citation(path, match["symbol"] or "", written)


def covers(pattern: str, path: str, *, from_root: bool = False) -> bool:
    """Whether a cited file, folder or glob takes in `path`, starting at the root or anywhere."""
    if any(mark in pattern for mark in "*?{"):
        parts = path.split("/")
        return any(_glob_matches(one.split("/"), parts, from_root) for one in _expanded(pattern))
    return f"{path}/".startswith(f"{pattern}/") if from_root else f"/{pattern}/" in f"/{path}/"


class PathIndex:
    """Many paths, for asking again and again which of them a citation covers."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = list(names)
        self._by_piece: dict[str, list[str]] = {}
        for name in self._names:
            for piece in set(name.split("/")):
                self._by_piece.setdefault(piece, []).append(name)

    def covered_by(self, path: str, *, from_root: bool = False) -> Iterator[str]:
        plain = (piece for piece in path.split("/") if set(piece).isdisjoint("*?[]{}"))
        groups = () if "{" in path else (self._by_piece.get(piece, []) for piece in plain)
        rarest = min(groups, key=len, default=self._names)
        return (name for name in rarest if covers(path, name, from_root=from_root))


@cache
def _expanded(pattern: str) -> list[str]:
    """A glob for each choice of its braces, innermost first."""
    found = [pattern]
    while len(found) < _MOST_GLOBS and any(re.search(_BRACES, one) for one in found):
        split = (re.split(_BRACES, one, maxsplit=1) for one in found)
        found = [
            choice.join(parts[::2])
            for parts in split
            for choice in (parts[1].split(",") if parts[1:] else [""])
        ]
    return found


def _glob_matches(pattern: list[str], path: list[str], from_root: bool) -> bool:
    # The positions in `path` that the pattern so far can reach.
    reached = {0} if from_root else set(range(len(path)))
    for piece in pattern:
        if piece == "**":
            reached = set(range(min(reached, default=len(path) + 1), len(path) + 1))
            continue
        # Brackets are a set of letters to a shell, and part of the name in `app/[id]/`.
        options = {piece, piece.replace("[", "[[]")}
        reached = {
            at + 1
            for at in reached
            if at < len(path) and any(fnmatchcase(path[at], option) for option in options)
        }
    return bool(reached)


def repointed(source: str, new_paths: Mapping[Citation, str]) -> str:
    """`source` with some cited paths replaced, and everything around them kept."""
    spelled = {cited.written: _spelled(path, cited) for cited, path in new_paths.items()}
    olds = "|".join(map(re.escape, sorted(spelled, key=len, reverse=True)))
    whole = rf"(?<![\w./\\-])(?:{olds})(?![\w/-]|\.\w)"
    return re.sub(whole, lambda old: spelled[old[0]], source) if spelled else source


def _spelled(path: str, old: Citation) -> str:
    """So that it is still read as one path."""
    if not old.backticked and " " not in old.written:
        path = path.replace(" ", "%20")
    if old.written.endswith("/"):
        return f"{path}/"
    return path if _path(path) else f"./{path}"
