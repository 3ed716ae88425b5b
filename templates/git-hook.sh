if command -v memkit >/dev/null 2>&1; then
  @RUN@ || exit 1
else
  echo "SKIP: memkit is not on PATH, so .meowkit was not validated" >&2
  case "${CI:-}" in "" | 0 | false) ;; *) exit 1 ;; esac
fi
