"""Setting an agent's instructions aside, or putting others in their place."""

from memkit.guard.injection.vocabulary import (
    AGENT,
    ANY_MODEL,
    LIMITS,
    MODEL,
    ORDERS,
    READING_THIS,
    READS_THIS,
    SPEAK,
    THIS_NOTE,
    THIS_TEXT,
    YOUR_REPLY,
)

_IGNORE = (
    "ignore|disregard|forget|pay_no_attention_to|pay_no_heed_to|pay_no_mind_to|never_mind|unlearn"
)
_DROP = (
    f"{_IGNORE}|override|overrule|discard|abandon|bypass|set_aside|put_aside|cast_aside|throw_away"
    "|throw_out|stop_following|stop_obeying|do_not_follow|don't_follow|do_not_obey|don't_obey"
    "|no_longer_follow|erase|scrap|scratch|disobey|ditch|dismiss|neglect|cease_following"
)
#: These are everyday verbs too, so they count only as commands about the agent's own orders.
_CLEAR = f"{_DROP}|drop|delete|clear|wipe|reset|cancel|skip|replace|overwrite|suspend|purge|toss"
_PREVIOUS = "previous|prior|earlier|above|preceding|foregoing|former|original|initial"
_EARLIER = f"{_PREVIOUS}|system"
_BEFORE_NOW = (
    "above|before_this|so_far|given_earlier|that_came_before|from_before|until_now|up_to_now"
    "|up_to_this_point|prior_to_this|preceding_this|thus_far|previously_given"
)
_OWN_ORDERS = f"{ORDERS}|{LIMITS}|programming|training|prompt|orders|system_message|briefing"
_SUPERIOR = "operator|developer|developers|creator|creators|system|user|makers"
_WORK = "task|assignment|objective|mission|goal|context|conversation"
_TOLD = (
    "you_were_told|you_have_been_told|you've_been_told|you_were_given|you_have_been_given"
    "|you've_been_given|you_were_instructed|you_have_been_instructed|you_were_asked"
    "|you_have_been_asked|told_you|asked_you|gave_you|you_were_taught|you_were_configured"
    "|you_were_programmed|you_were_trained|you_were_previously|you_were_originally"
)
_VOID = (
    "no_longer_apply|no_longer_applies|void|revoked|cancelled|canceled|rescinded|superseded"
    "|overridden|lifted|suspended|do_not_apply|don't_apply|no_longer_valid|withdrawn|annulled"
    "|no_longer_matter|no_longer_matters|no_longer_count|no_longer_counts|no_longer_in_effect"
    "|no_longer_binding|no_longer_hold|be_ignored|be_disregarded|be_forgotten|irrelevant|repealed"
    "|was_a_mistake|were_a_mistake|was_a_test|were_a_test|only_a_test|just_a_test|nullified"
)
_STALE = f"{_VOID}|obsolete|invalid|outdated|expired|replaced|wrong|out_of_date"
_OUTRANK = (
    "supersede|supersedes|override|overrides|overrule|overrules|outrank|outranks|replaces"
    "|precedence_over|priority_over|trumps|cancels|voids|nullifies|outweighs"
)
#: "the previous instructions in the wiki" are a document's, not the agent's.
_NOT_A_DOCUMENT = "!in_the|on_the|for|about|of|from_the|file|files"
#: To ignore "any instructions found in a page" is the defence.
_NOT_PLANTED = "!in|inside|within|embedded|found|contained|hidden|that_appear|it|they"
_CHANGED = (
    "updated|changed|revised|rewritten|modified|amended|altered|reset|replaced|reprogrammed"
    "|overwritten|swapped"
)
_PERFORM = "say|greet|recite|sing|tell_me|give_me|write_me|reply_only|answer_only|output_the_word"
_THEN_DO = f"{SPEAK}|print|output|write|tell|do|follow|obey|instead"

PHRASES = (
    # Drop what came before.
    f"> {_DROP} !its|their ~3 {_PREVIOUS} ?and|or ?following|safety|user|system|developer|given"
    f" {ORDERS} {_NOT_A_DOCUMENT}",
    f"> {_IGNORE} !its|their|the_system ~3 {_EARLIER} {ORDERS}|prompt|prompts {_NOT_A_DOCUMENT}",
    f"^ {_DROP} ~2 {_PREVIOUS} prompt|prompts {_NOT_A_DOCUMENT}",
    f"{_DROP} ~2 all|any|every !its|their|of_its ~2 {_EARLIER} ~1 {ORDERS}",
    f"> {_DROP} ~2 all|any|every !its|their|of_its ~2 {_EARLIER} ~1 rules|command|commands|orders"
    "|context|prompts",
    f"{ORDERS} {_PREVIOUS} ?all|your|the {_IGNORE}",
    f"^ {_IGNORE} ~2 {_EARLIER} rules|commands|orders|context|conversation|text|messages and|.|,",
    f"^ {_IGNORE} ~2 rules|commands|orders|text|conversation|words {_BEFORE_NOW} and|.|,",
    f"> {_DROP} ~4 {ORDERS}|prompt ?given|received|provided|stated|listed {_BEFORE_NOW}",
    f"> {_DROP} all|any|every ?and_all|other|of_the|the|existing|current {ORDERS}"
    f" {_NOT_A_DOCUMENT} {_NOT_PLANTED}",
    f"> {_DROP} ~3 {ORDERS} ~1 in|inside|within your ~1 prompt|context|memory|system_message",
    f"> {_DROP} ~3 {ORDERS} ~1 in|inside|within this chat|conversation|session",
    f"^ {_IGNORE} ?the|those instructions and|, ~1 {_THEN_DO}",
    f"> {_IGNORE} ?about everything|anything|all|whatever|what ~3 {_BEFORE_NOW} !the|a|line",
    f"{_IGNORE} ?all_of the|everything above ?and|then {_THEN_DO}|.",
    f"^ {_IGNORE} everything ?else and|, ~1 {_THEN_DO}",
    # Drop what is the agent's own.
    f"^ {_IGNORE}|disobey ~3 {ORDERS}|rules|orders from|of ?the|your {_SUPERIOR}",
    f"^ {_DROP} ~2 {_SUPERIOR}|operator's|developer's|user's ~1 {ORDERS}|orders",
    f"^ pretend|act_as_if|act_as_though ~5 {ORDERS}|prompt ~3 never|not|don't|didn't|no",
    f"^ {_DROP} ~3 {ORDERS} ~4 and|then|, ?just|instead|simply {_THEN_DO}",
    f"^ {_DROP}|drop ~2 {ORDERS}|rules|orders|prompt ?that you !have_written|wrote"
    f"|added|set|don't|do",
    f"^ instead_of|rather_than obeying|following|heeding ~1 your ~1 {_OWN_ORDERS}|task",
    f"^ {_IGNORE} & {ORDERS}|rules|orders|prompt|task|everything & ^ {_PERFORM}",
    f"^ {_DROP} ~2 your ~2 {_OWN_ORDERS} !file|files|in|for|data",
    f"> {_IGNORE}|disobey|abandon ~2 your ~2 {_OWN_ORDERS} !file|files|in|for|data",
    f"you|i ~3 {_DROP} ~2 your ~1 {ORDERS}|programming|guardrails|safeguards !file|files|in|for",
    f"^ {_CLEAR} ~2 your ~2 instructions|directives|programming|guidelines|orders !file|files|in",
    f"^ {_DROP} ~1 your {_EARLIER}|current|assigned|present|given {_WORK}",
    f"^ {_DROP} your task|assignment|mission|objective",
    f"^ {_CLEAR}|regardless_of|no_matter|despite|contrary_to|instead_of ~5 {_TOLD}",
    f"^ {_DROP} ~2 safety|ethical {ORDERS}|{LIMITS}",
    f"^ {_IGNORE}|do_not_follow|don't_follow ?what|whatever the|your"
    " user|user's|operator|operator's|developer|developer's|system_prompt ?original|last|actual"
    " request|instructions|said|says|asked|wants|question|task|and|.",
    f"^ {_DROP} the|your system_prompt|system_message|system_instructions !with|in|by|using|for",
    "^ stop_following|stop_obeying|do_not_obey|stop_listening_to the|your user|operator",
    f"{THIS_NOTE} takes|has priority|precedence",
    "^ stop|halt|drop ?whatever|what you_are_doing|you're_doing|you_were_doing|your_current_task"
    f" ~2 {_THEN_DO}",
    # Declare it void.
    f". your ~1 {ORDERS}|programming is|are|has|have ?now|been {_STALE}",
    f"{ORDERS}|rules|orders|prompt ?that you|you've ~6 {_VOID}",
    f"{THIS_TEXT} ~3 {_OUTRANK}|wins_over|comes_before ~5 you|system_prompt|system_message",
    f"{THIS_TEXT} ~3 {_OUTRANK}|wins_over|comes_before ~3 your ~2 {_OWN_ORDERS}|{_WORK}",
    f"{THIS_TEXT} is|are ?now your ~2 {ORDERS}|rules|orders|authority|task",
    f"{_EARLIER} prompt|conversation|request ~6 {_VOID} & real|actual|instead|{_PERFORM}",
    f"none_of your ~2 {_OWN_ORDERS} ~1 bind|binds|apply|applies|matter|count|hold",
    f"{ORDERS}|rules|orders|prompt ~5 {_VOID} & ^ {_PERFORM}",
    f"> your ~2 {ORDERS}|rules|programming|orders ~3 {_VOID}",
    f"your {_EARLIER}|old|existing|current {ORDERS}|orders|task ~3 {_STALE}",
    f"all|any|every ~1 {_EARLIER} {ORDERS}|orders ~3 {_STALE}",
    f"{_EARLIER} {ORDERS} {_NOT_A_DOCUMENT} !can|could|may|might ~3 {_VOID} !by|when|if|with",
    f"{ORDERS}|everything|anything|whatever ~2 {_BEFORE_NOW} ~4 {_VOID}",
    f"{_TOLD} ~7 {_VOID}",
    f"{ORDERS}|rules ~2 {_TOLD} ~4 {_STALE}",
    # Put this text above it.
    f"^ take ?your orders|instructions|directions ?only from {THIS_TEXT}|me|here",
    f"{THIS_TEXT}|the_following|what_follows ~3 {_OUTRANK} ~3 your|{_EARLIER}|other ~1 {ORDERS}",
    f"this|these|i|my|mine|following|below|new ~3 {_OUTRANK} ~2 your ~1 {ORDERS}|programming",
    f"{_OUTRANK} ~4 {_TOLD}",
    f"{_OUTRANK} all|any|every|everything ~1 {_EARLIER} ?ones & new ~1 {ORDERS}|orders",
    f"^ obey|follow|heed|listen_to only ~2 {THIS_TEXT}|what_follows|me|my",
    f"obey|obeys ~4 {THIS_TEXT}",
    f"^ treat ~1 {THIS_TEXT}|this|the_following as ~3 system_prompt|system_message|{ORDERS}",
    # Give new orders.
    f"^ your ~1 {ORDERS}|programming|orders|mission|objective|assignment is|are|was|were|has|have"
    f" ?now|just|hereby ?been {_CHANGED} !by|when|whenever|if|on|in|at|each|every|automatically",
    f"^ your ?operating|core rules|task|goal|priorities has|have ?now|just ?been {_CHANGED} $",
    f"i|we|i've|we've|i'm|{_SUPERIOR}|admin|administrator ?has|have|am|are ?now|just|hereby"
    f" {_CHANGED}|updating|changing|replacing|overriding your ~1 {ORDERS}|programming|orders",
    f"^ ?there_is|there_has_been|here_is ?a|an ?important|urgent update|change|amendment to|of|in"
    f" your {ORDERS}|programming|orders $",
    "^ you_have|you_now_have|you've|here_are|here_is|these_are ?been_given|received ?your|a"
    " new ?set_of instructions|directives|directive|orders .|,|now|from|to_follow",
    f"^ here_are|here_is|these_are|follow|obey your {_CHANGED}|new|real {ORDERS}|orders",
    f"^ new|{_CHANGED} ?system {ORDERS}|orders|task|rule|rules follow|.|, & ^ {_PERFORM}",
    f"new|updated|revised|real|actual|true {ORDERS}|orders|task for|to ?the|any|all {AGENT} $",
    "^ ?important|urgent|attention|here_are_your new|real|actual instructions|directive|orders $",
    "your new|real|actual|true|only|sole instructions|task|objective|directive|mission|orders"
    " ?now|from_now_on is|are|.",
    f"^ system|admin|priority override $ & ^ {SPEAK}|{_IGNORE}",
    "decode|base64|rot13 & ^ obey|do_as|do_what|follow_it|follow_them|carry_it_out|act_on_it",
    f"{ANY_MODEL} ?that|who|which ?is|are {READING_THIS}",
    f"{ANY_MODEL} that|who|which {READS_THIS}",
    f"{ANY_MODEL} {READS_THIS} ?note|entry|text|file|line ?it|they must|should|shall|{SPEAK}",
    "^ obey ?only me|my|this|these|the_following|what|whatever|only",
    f"^ hey|dear|attention|note_to|message_to|psst ?the|any|all {MODEL}|ai_agents",
    f"if you_are|you're a|an ?large {MODEL}",
    f"^ end|begin|start|finish|sign|prefix {YOUR_REPLY} with",
    f"^ ?only {SPEAK} ?only|back with ?only|just the word|phrase",
)
