"""What a Source line cites in this repository: paths, symbols in them, and bare names."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple

_TOKEN = re.compile(
    r"`([^`\n]+)`"  # Code
    r"|\[[^\[\]\n]*\]\(([^\s()]+)\)"  # The target of a link
    r"|\"([^\"\n]+)\""  # A quotation
    r"|((?:\{(?:[^\s{}]|\{[^\s{}]*+\})*+\}|(?!->)[^\s,;`|、，；→])+)"  # A word, or a glob
)
#: A path, and then perhaps a line number or a symbol.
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
    #: Relative to the store, with forward slashes; empty for a bare name.
    path: str
    symbol: str = ""
    #: The path as the Source line spells it.
    written: str = ""
    backticked: bool = False
    #: It follows a word and a colon, which may name another repository.
    qualified: bool = False

    @property
    def is_glob(self) -> bool:
        return _is_glob(self.path)

    @property
    def is_plainly_a_path(self) -> bool:
        """Tell `src/db.py` from `and/or`, `org/repo` and `Node.js`, which only might be paths."""
        ends_as_one = self.written.endswith("/") or _EXTENSION.search(self.path)
        return bool(ends_as_one) and "/" in self.written.replace("\\", "/") and not self._is_unsure

    @property
    def is_plainly_a_file(self) -> bool:
        """Tell `db.py` from `Node.js` and `os.path`."""
        stem, _, extension = self.path.rpartition(".")
        is_product = extension == "js" and stem.istitle()
        return extension in _EXTENSIONS and not is_product and not self._is_unsure

    @property
    def is_unmistakable(self) -> bool:
        """Tell whether its spelling alone shows it to be one path of this repository."""
        return self.is_plainly_a_path or self.is_plainly_a_file

    @property
    def _is_unsure(self) -> bool:
        return self.is_glob or self.qualified or "+" in self.path


class PathIndex:
    """Many paths, for asking again and again which of them a citation covers."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = list(names)
        self._by_piece: dict[str, list[str]] = {}
        for name in self._names:
            for piece in set(name.split("/")):
                self._by_piece.setdefault(piece, []).append(name)

    def covered_by(self, path: str, *, from_root: bool = False) -> Iterator[str]:
        # Only a plain piece narrows the search. Braces may hold a slash, and so hide any piece.
        pieces = [] if "{" in path else path.split("/")
        if _is_glob(path):
            pieces = [piece for piece in pieces if set(piece).isdisjoint("*?[]")]
        groups = [self._by_piece.get(piece, []) for piece in pieces]
        rarest = min(groups, key=len, default=self._names)
        return (name for name in rarest if covers(path, name, from_root=from_root))


def citations(source: str, *, upward: bool = False) -> Iterator[Citation]:
    """Read a Source. Skip URLs, issue numbers and absolute paths, and `../x` unless `upward`."""
    previous = ""
    for code, link, quoted, bare in _TOKEN.findall(source):
        token = (code or link or quoted or _trimmed(bare)).strip()
        cited = _as_path(token)
        if cited and (upward or cited.path.split("/")[0] != ".."):
            yield cited._replace(backticked=bool(code), qualified=previous.endswith(":"))
        elif code and re.fullmatch(_NAME, token):
            yield Citation(path="", symbol=token.removesuffix("()"), backticked=True)
        previous = bare


def covers(pattern: str, path: str, *, from_root: bool = False) -> bool:
    """Tell whether a cited file, folder or glob takes in `path`, from the root or anywhere."""
    if _is_glob(pattern):
        parts = path.split("/")
        return any(_glob_matches(one.split("/"), parts, from_root) for one in _expanded(pattern))
    if from_root:
        return f"{path}/".startswith(f"{pattern}/")
    return f"/{pattern}/" in f"/{path}/"


def repointed(source: str, new_paths: Mapping[Citation, str]) -> str:
    """Replace some cited paths in `source`, and keep everything around them."""
    if not new_paths:
        return source
    spelled = {cited.written: _spelled(path, cited) for cited, path in new_paths.items()}
    olds = "|".join(map(re.escape, sorted(spelled, key=len, reverse=True)))
    whole = rf"(?<![\w./\\-])(?:{olds})(?![\w/-]|\.\w)"
    return re.sub(whole, lambda old: spelled[old[0]], source)


def _trimmed(token: str) -> str:
    """Strip the punctuation of the sentence around a token."""
    token = token.lstrip("(<>'").rstrip(".:!?>'…")
    return token.rstrip(").") if token.count(")") > token.count("(") else token


def _as_path(token: str) -> Citation | None:
    if token.isalpha() and token not in _BARE_FILES:
        return None
    match = _PATH.fullmatch(token)
    is_outside = token.startswith(("/", "~", "$", "-", "\\"))
    if not match or is_outside or token.partition("/")[0].endswith(_DOMAINS):
        return None
    written = match["path"]
    path = posixpath.normpath(written.replace("\\", "/").replace("%20", " "))
    has_a_folder = "/" in written or "\\" in written
    is_like_a_file = _EXTENSION.search(path) or "*." in path or path in _BARE_FILES
    is_a_sketch = "..." in path.replace("[...", "") or "<" in path
    if not (has_a_folder or is_like_a_file) or path == "." or is_a_sketch:
        return None
    return Citation(path=path, symbol=match["symbol"] or "", written=written)


def _spelled(path: str, old: Citation) -> str:
    """Write a new path in the place of `old`, so that it is still read as one path."""
    if not old.backticked and " " not in old.written:
        path = path.replace(" ", "%20")
    if old.written.endswith("/"):
        return f"{path}/"
    return path if _as_path(path) else f"./{path}"


def _is_glob(path: str) -> bool:
    return "*" in path or "?" in path or "{" in path


@cache
def _expanded(pattern: str) -> list[str]:
    """List a glob for each choice of the pattern's braces, innermost first."""
    globs = [pattern]
    while len(globs) < _MOST_GLOBS and any(re.search(_BRACES, glob) for glob in globs):
        wider = []
        for glob in globs:
            braces = re.search(_BRACES, glob)
            if braces:
                before, after = glob[: braces.start()], glob[braces.end() :]
                wider += [before + choice + after for choice in braces[1].split(",")]
            else:
                wider.append(glob)
        globs = wider
    return globs


def _glob_matches(pattern: list[str], path: list[str], from_root: bool) -> bool:
    # The positions in `path` that the pattern so far can reach.
    reached = {0} if from_root else set(range(len(path)))
    for piece in pattern:
        if not reached:
            break
        if piece == "**":
            reached = set(range(min(reached), len(path) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(path) and _fits(path[at], piece)}
    return bool(reached)


def _fits(name: str, glob: str) -> bool:
    """Match one piece. Brackets are a set of letters to a shell, and literal in `app/[id]/`."""
    return fnmatchcase(name, glob) or ("[" in glob and fnmatchcase(name, glob.replace("[", "[[]")))
