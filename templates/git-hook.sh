if command -v memkit >/dev/null; then
  @RUN@;
elif (
  set -f;
  set -- .meowkit */.meowkit/*;
  @UNCHANGED@
); then
  echo SKIP the check of team memory, since memkit is not on PATH >&2;
else
  echo This changes .meowkit, and memkit is not on PATH to check it. Install memkit, and try again. >&2;
  exit 1;
fi
