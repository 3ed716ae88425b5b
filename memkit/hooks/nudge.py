"""Noticing what may deserve a note: a struggle that ended well, or a person's correction."""

import re
from collections import Counter
from itertools import takewhile

from memkit.base.text import checksum
from memkit.hints import outputs
from memkit.hints.situations import Situation
from memkit.hooks.conversation import Conversation
from memkit.shell import effects

AFTER_A_STRUGGLE, AFTER_A_LESSON = "", "taught"
TEXTS = {
    AFTER_A_STRUGGLE: (
        "memkit: this command failed in the same way several times before it passed, and team"
        " memory has nothing on that. If the cause would surprise the next person, it may deserve"
        " a `memkit note gotchas`."
    ),
    AFTER_A_LESSON: (
        "memkit: the user may have corrected you, or asked you to remember something. If that will"
        " hold for the team beyond this task, and memory lacks it, it may deserve a `memkit note`."
        " Nothing has been saved."
    ),
}
_STRUGGLE = 3
_COVERED = "covered"

#: A longer prompt is mostly a plan or a pasted text, so only its opening is the person's own.
_LONGEST_PROMPT, _OPENING = 800, 200
_NOT_THEIR_WORDS = r'(?s:```.*?(?:```|$))|`[^`\n]*`|"[^"\n]*"|“[^”\n]*”|(?m:^(?:>|    |\t).*)'
_FILLER = r"(?:(?:please|pls|also|and|but|ok|okay|so|oh|just|btw|hey|ugh|again),? )*"
#: A prompt that counts has one of these, or opens with an objection. Most compile no pattern.
_CUES = frozenset(
    """remember mind forget future now forward next note memory told said times you you're never
    ever always stop not don't""".split()
)
#: Each of these opens a sentence.
_ASKS_TO_REMEMBER = (
    r"(?:(?:can|could|will) you (?:please )?|i (?:want|need) you to |always )?"
    r"remember(?:[:,]| (?:that|this|we|our|for|not|never|always|to (?!commit|push))\b| -)"
    r"|(?:keep|bear) (?:this |that )?in mind|(?:don't|do not|never) forget(?::| that| we)"
    r"|for future reference|(?:note )?for (?:the future|next time)[:,]|from now on|going forward"
    r"|(?:next time|in (?:the )?future),? (?:please|always|never|don't|do not|use|run|ask|check)\b"
    r"|make a note (?:of|that)|(?:add|save) (?:this|that) (?:to|in) (?:your |team |the )?memory"
)
_CORRECTS = (
    r"i(?:'ve| have)? (?:already |just )?told you"
    r"|(?:as|like) i (?:said|told you) (?:before|earlier)"
    r"|how many times (?:do|have|must) i|you keep \w+ing|you(?:'re| are) wrong"
    r"|you (?:should(?:n't| not| never)? have|(?:must|should) never)"
    r"|you (?:were|are)(?:n't| not) supposed"
    r"|(?:that|this)(?:'s| is) not (?:how|the way) we"
    r"|(?:don't|do not) ever|stop (?:using|adding|doing)"
    r"|never (?:do|use|run|edit|commit|push|add|call|touch|put|write|import|delete|modify)\b"
    r"|(?:in this (?:repo|repository|project|codebase)|here),? we (?:always|never|don't|do not)"
    r"|we (?:always |only )?use [^,]{1,40}(?:, not| and not|, never) "
)
#: A prompt that opens with an objection corrects only if it goes on to say what is right.
_OBJECTS = (
    r"(?:no+|nope|wrong|incorrect|actually|(?:that|this)(?:'s| is) (?:wrong|incorrect|not right))"
)
_SAYS_WHAT_IS_RIGHT = (
    r"we (?:always |never |only |don't |do not )?(?:use|keep|call|put|do|run|store|write|commit)\b"
    r"|(?:always|never) (?:use|run|put|call|keep|ask|check)\b"
    r"|[^.]*\byou (?:should|must) (?!see|be able)|use .*(?:instead of|, not|rather than) "
    r"|(?:don't|do not) (?:use|mock|edit|touch|call|put|import|modify|hardcode)\b"
    r"(?!.*\b(?:yet|now)\b)"
    r"|.*\b(?:lives?|belongs?|go(?:es)?) (?:in|under) .*, not "
)


def teaches(prompt: str) -> bool:
    """Tell whether a person plainly corrects the agent, or asks it to remember something."""
    text = prompt.strip().lower().replace("’", "'")
    is_long = len(text) > _LONGEST_PROMPT
    if is_long:
        text = text[:_OPENING].partition("\n")[0]
    may_object = text.startswith(("no", "wrong", "incorrect", "actually", "that", "this"))
    if not may_object and _CUES.isdisjoint(word.strip(".,:;!-—") for word in text.split()):
        return False
    text = re.sub(_NOT_THEIR_WORDS, "x", text)
    rest = re.sub(rf"^(?:{_OBJECTS} ?[,.!:;—–-]+\s*)+", "", text)
    if rest != text and re.match(f"{_FILLER}(?:{_SAYS_WHAT_IS_RIGHT})", rest):
        return True
    for sentence in re.split(r"(?<=[.!?;])\s+|\n+", rest):
        asks = sentence.endswith("?") and sentence.startswith(("remember", "can you remember"))
        if not asks and re.match(f"{_FILLER}(?:{_ASKS_TO_REMEMBER}|{_CORRECTS})", sentence):
            return True
    return False


def is_due(conversation: Conversation, outcome: Situation, *, is_covered: bool) -> bool:
    """Log how a command ended, and say whether that ends a struggle.

    `is_covered` says that an entry matched its output.
    """
    if not outcome.commands or conversation.values("nudged"):
        return False
    command = checksum(str([effects.subject(one) for one in outcome.commands]))
    if outcome.kind == "failure":
        way = _COVERED if is_covered else checksum(outputs.signature(outcome.printed))
        conversation.add("failed", command, way)
        return False
    its_rows = (row for row in reversed(conversation.rows) if row.values[:1] == [command])
    ways = Counter(row.values[1] for row in takewhile(lambda row: row.fact == "failed", its_rows))
    was_a_struggle = _COVERED not in ways and max(ways.values(), default=0) >= _STRUGGLE
    if ways:
        conversation.add("nudged" if was_a_struggle else "passed", command)
    return was_a_struggle
