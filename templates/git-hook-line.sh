if command -v memkit >/dev/null; then memkit git-hook @ARGUMENTS@; else echo SKIP, since memkit is not on PATH >&2; case ${CI:-0} in 0|false) ;; *) exit 1;; esac; fi
