# The plugin does not install the program. Tell a person who lacks it, once.
command -v memkit >/dev/null && exit
told="${CLAUDE_PLUGIN_DATA:?}/told"
[ -e "$told" ] && exit
mkdir -p "$CLAUDE_PLUGIN_DATA" && : >"$told" || exit
echo '{"systemMessage": "The memkit plugin does nothing until the memkit program is on PATH. To install it, run `pipx install .` in a clone of memkit."}'
