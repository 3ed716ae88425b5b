"""Finding, among many paths, those that a citation covers."""

from collections.abc import Iterable, Iterator

from memkit.ledger.citations import covers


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
