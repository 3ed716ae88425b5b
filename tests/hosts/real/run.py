"""Install fresh copies of the five hosts and test memkit in them. Arguments go to pytest.

It needs Linux, npm, `unshare`, `ip`, and a Python that has memkit with its `dev` and `mcp` extras.
No account is needed. The hosts run in a network namespace that has only loopback.
"""

import os
import subprocess
import sys
from pathlib import Path

PACKAGES = (
    "@anthropic-ai/claude-code@2.1.358",
    "@github/copilot@1.0.102",
    "@google/gemini-cli@0.72.0",
    "@openai/codex@0.177.3",
    "opencode-ai@1.19.5",
)
CHECKOUT = Path(__file__).resolve().parents[3]

if __name__ == "__main__":
    folder = os.environ.setdefault("MEMKIT_TEST_HOSTS", str(CHECKOUT / ".venv" / "hosts"))
    subprocess.run(
        ["npm", "install", "--ignore-scripts", "--prefix", folder, *PACKAGES], check=True
    )
    offline = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    pytest = [sys.executable, "-m", "pytest", "tests/hosts/real", *sys.argv[1:]]
    sys.exit(subprocess.run([*offline, *pytest], cwd=CHECKOUT).returncode)
