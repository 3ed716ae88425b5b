# How 0.3.0 wrote this repository. `tests/release/stored.py` runs it once, in an empty folder.
# It does what 0.2.0 did, and then stores what was new.

. "$(dirname "$0")/../0.2.0/write.sh"

echo '- Never purge the queue with `queuectl purge`, because staging shares it.' > src/AGENTS.md
echo '- **Never deploy on a Friday.** Nobody is on call at the weekend.' > RULES.md
memkit import RULES.md --approve
git add src/AGENTS.md RULES.md && git commit -q --no-verify -m "Add instructions"
memkit import src/AGENTS.md --approve --move
echo '- **Never deploy on a Friday.** Ask the duty manager for an exception.' > RULES.md
memkit prune --keep "Never deploy on a Friday"

note decisions "Components fetch through useQuery" "It shares the cache." useEffect "PR #60" \
    --paths 'packages/web/**/*.js' --paths 'old pages/*.js'
memkit note --update "Components fetch through useQuery" --title "Fetch through useQuery"
sed -i 's/^hints = .*/hints = "hold"\nshow_hints = false\ngreeting_chars = 4000/' $settings
