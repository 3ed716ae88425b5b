"""Which store a file belongs to, judged by its name alone."""

from memkit.base.checkout import HOME, MEMORY, SHARED

ROOT_NAME = "."
SHARED_PREFIX = "shared/"
#: For git: the root's folder, each package's store, and what may stand in the place of one.
EVERYWHERE = (HOME, f"*/{HOME}", f"*/{MEMORY}", f"*/{MEMORY}/*")


def home_of(name: str) -> str | None:
    """The `.meowkit` that `name` is or lies in, at the root or in a package."""
    package, found, _ = f"/{name}/".partition(f"/{HOME}/")
    return f"{package}/{HOME}"[1:] if found else None


def store_folder(file: str) -> str | None:
    """The folder of the store that holds `file`, or that `file` itself names."""
    if file.startswith(f"{SHARED}/"):
        return f"{SHARED}/{file[len(SHARED) + 1 :].partition('/')[0]}"
    package, found, rest = f"/{file}/".partition(f"/{HOME}/")
    if found and f"{HOME}/{rest}".startswith(f"{MEMORY}/"):
        return f"{package}/{MEMORY}"[1:]
    return None


def package_of(file: str) -> str | None:
    """The folder that a file's store speaks for: "" for the root, and None for a shared store."""
    folder = store_folder(file) or MEMORY
    if folder.startswith(f"{SHARED}/"):
        return None
    return folder.removesuffix(MEMORY).removesuffix("/")


def store_name(file: str) -> str:
    """`.`, a package's folder, or `shared/NAME`."""
    package = package_of(file)
    if package is None:
        return SHARED_PREFIX + file.split("/")[2]
    # A package may lie in a folder called `shared`, and must not pass for a shared store.
    return f"./{package}" if package.startswith(SHARED_PREFIX) else package or ROOT_NAME
