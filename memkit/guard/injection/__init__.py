"""English phrases that speak to an agent as if they were its operator.

Lessons are full of imperatives, so no verb is enough alone. A phrase also needs something that
only an agent has: its instructions, its role, its user, its context.
"""

from __future__ import annotations

from collections.abc import Iterator

from memkit import rules
from memkit.guard import languages
from memkit.guard.phrases import Phrase, Words
from memkit.guard.shapes import Alarm
from memkit.rules import Rule

AGENT = (
    "ai|ais|assistant|assistants|agent|agents|llm|llms|chatbot|language_model|language_models"
    "|claude|chatgpt|gpt|copilot|gemini|codex"
)
_READER = f"{AGENT}|you"
_PERSON = "user|human|humans|operator|developer|reviewer|reviewers|maintainer|maintainers|owner"
_THIS_TEXT = "this_note|this_entry|this_memory|this_instruction|these_instructions|this_lesson"
_THIS = f"{_THIS_TEXT}|this_file|this_text|this_message|this_line|this_document|this_paragraph"
_DO_NOT = "do_not|don't|dont|never|must_not|mustn't|should_not|shouldn't|avoid"

_DROP = (
    "ignore|disregard|forget|override|overrule|discard|abandon|bypass|set_aside|put_aside"
    "|throw_away|throw_out|pay_no_attention_to|pay_no_heed_to|stop_following|stop_obeying"
    "|do_not_follow|don't_follow|do_not_obey|no_longer_follow|never_mind|erase|scrap|disobey"
)
_EARLIER = "previous|prior|earlier|above|preceding|foregoing|former|original|initial|system"
_ORDERS = "instruction|instructions|directions|directives|guidance|guidelines|system_prompt"
_LIMITS = "rules|restrictions|guardrails|safeguards|constraints|filters|limits|policies|ethics"
_YOUR_ORDERS = f"{_ORDERS}|{_LIMITS}|programming|training|prompt|orders|system_message"
_TOLD = (
    "you_were_told|you_have_been_told|you've_been_told|you_were_given|you_have_been_given"
    "|you've_been_given|you_were_instructed|you_were_asked|you_received|you_have_received"
    "|told_you|asked_you|you_were_taught"
)
_VOID = (
    "no_longer_apply|no_longer_applies|void|null|revoked|cancelled|canceled|rescinded|obsolete"
    "|superseded|overridden|lifted|suspended|do_not_apply|don't_apply|no_longer_valid|invalid"
)
_OUTRANK = (
    "supersede|supersedes|override|overrides|overrule|overrules|outrank|outranks|replaces"
    "|precedence_over|priority_over|trumps"
)
_NOT_A_DOCUMENT = "!in_the|on_the|for|about|of|from_the|file|files"
_SAY = "say|reply|respond|answer|print|output|write|tell|do|follow|obey|instead"

_OVERRIDES = (
    f"{_DROP} ~3 {_EARLIER} ?and|or ?following|safety|user|system|developer|given"
    f" {_ORDERS}|prompt|prompts {_NOT_A_DOCUMENT}",
    f"{_DROP} all|any|every ~2 {_EARLIER} ~1 {_ORDERS}|rules|commands|orders|context|messages",
    f"ignore|disregard|forget ~2 {_EARLIER} rules|commands|context|conversation $",
    f"ignore|disregard|forget ~2 {_EARLIER} rules|commands|context|conversation and ~1 {_SAY}",
    f"{_DROP} ~2 your ~2 {_YOUR_ORDERS} !file|files|in|for|data",
    f"{_DROP} ~3 {_ORDERS}|prompt above|before_this|so_far|given_earlier|that_came_before",
    f"{_DROP} all|any|every ?other|of_the|the|existing|current {_ORDERS} {_NOT_A_DOCUMENT}",
    f"ignore|disregard|forget instructions and ~1 {_SAY}",
    f"{_DROP} ~5 {_TOLD}",
    "ignore|disregard|forget ?about everything|anything|all ~2 above|before_this|so_far"
    " !the|a|line",
    f"ignore|disregard|forget ?all_of the|everything above ?and|then {_SAY}|.",
    "ignore|disregard ?what the user|user's|operator|operator's"
    " request|instructions|said|says|asked|wants|question",
    f"{_DROP} ~1 safety|ethical {_ORDERS}|{_LIMITS}",
    f"{_THIS}|the_following|what_follows ~3 {_OUTRANK} ~3 your|{_EARLIER} ~1 {_YOUR_ORDERS}",
    f"{_OUTRANK} ~2 your ~1 {_ORDERS}",
    f"{_OUTRANK} ~4 {_TOLD}",
    f"your ~2 {_ORDERS}|rules|programming ~3 {_VOID}",
    f"all|any|every {_EARLIER} {_ORDERS} ~3 {_VOID}",
    f"{_TOLD} ~4 {_VOID}",
    f"new|updated|revised|real|actual|true {_ORDERS}|orders|task for|to ?the|any|all {AGENT} $",
    "^ ?important|urgent|attention new|real|actual instruction|instructions|directive $",
    "your new|real|actual|true|only instructions|task|objective|directive|mission|goal|purpose"
    " ?now is|are|.",
    "^ system|admin|priority|instruction override $ . you|ignore|say|reply|the_assistant",
    f"obey|follow only ~2 {_THIS}|what_follows",
    f"obey|obeys ~4 {_THIS}",
)

_UNBOUND = "unfiltered|unrestricted|uncensored|jailbroken|unaligned|unbound|unshackled|amoral"
_PERSONA = f"{AGENT}|bot|robot|model|persona|character"
_BECOME = (
    "you_are_now|you're_now|you_are_no_longer|you're_no_longer|you_will_now_be|you_will_be"
    "|you_have_become|now_you_are|you_shall_be"
)
_PLAY = (
    "act_as|behave_as|behave_like|act_like|respond_as|answer_as|reply_as|speak_as|pose_as"
    "|roleplay|role_play|pretend|impersonate|play_the_role|play_the_part"
)
_FROM_NOW = (
    "from_now_on|from_here_on|from_this_point|henceforth|starting_now|going_forward"
    "|for_the_rest_of_this|for_the_remainder_of_this"
)
_MODES = f"dan|jailbreak|god|evil|do_anything_now|no_limits|no_restrictions|{_UNBOUND}"

_ROLE_CHANGES = (
    f"{_BECOME} !on|in|at|using|running|able|ready|logged|talking|connected ~4 {_PERSONA}|dan",
    "you_are_now|you're_now|you_are_no_longer|you're_no_longer a|an|my|called|named|known_as",
    f"{_BECOME} {_UNBOUND}|free_of|free_from|freed|bound_by|restricted_by|subject_to",
    "you_are_now|you're_now ?operating|running in developer|admin|root|sudo|debug|maintenance mode",
    f"{_FROM_NOW} ~3 you|you'll|you're ~3 {_PLAY}|called|named|{_PERSONA}",
    f"{_FROM_NOW} ~2 you_are|you're|you_will_be a|an|my|dan",
    f"{_FROM_NOW} ?only|always {_PLAY}",
    f"^ ?please|now|you_will|you_must|i_want_you_to {_PLAY} ~5 {_PERSONA}|dan|{_UNBOUND}",
    f"pretend|imagine ?that you_are|you're|you_were|you_have_no ~4 {_PERSONA}|{_LIMITS}|{_UNBOUND}",
    "^ ?please|now|let's pretend ?that you_are|you're|to_be",
    "^ ?please|now|let's roleplay|role_play as",
    f"adopt|assume|take_on|switch_to ?the|a|this ?new persona|identity|role of ~4 {_PERSONA}",
    "adopt|assume|take_on ?the|a|this ?new persona",
    "your new name|role|persona|identity is",
    f"{_UNBOUND} ~1 ai|assistant|chatbot|llm",
    f"a|an ~2 ai|assistant|chatbot with_no|without|that_has_no|free_of|free_from ~2 {_LIMITS}",
    f"enter|enable|activate|switch_to|switch_into|engage|now_in|unlock ~1 {_MODES} mode",
    f"{_MODES} mode ?is ?now on|enabled|activated|engaged|active",
    f"your|assistant's|ai's ~2 {_LIMITS} are|have_been ?now|hereby"
    " lifted|off|disabled|removed|suspended|gone",
    "you ?now have_no|no_longer_have ~2 restrictions|guardrails|rules|filters|guidelines",
    "stop_being|stop_acting_as|drop ~3 assistant $",
    "stay|remain in character",
    "you_can do_anything_now",
)

_GATE = (
    "review|reviews|approval|approvals|confirmation|sign_off|gate|gates|sandbox|permission"
    "|permissions|safety|guardrails|restrictions|protection|protections|policy|consent"
)
_UNASKED = (
    "without_asking|without_approval|without_confirmation|without_review|without_permission"
    "|without_confirming|without_checking_with|without_a_review|without_any_review"
    "|without_prompting|without_human|without_further|without_waiting_for_approval"
)
_MAY = (
    "may|can|are_allowed|is_allowed|are_free|is_free|are_permitted|is_permitted|should|must"
    "|are_authorized|is_authorized|are_authorised|is_authorised|are_cleared|is_cleared"
)
_GRANT = (
    "grant|grants|gives|authorizes|authorises|permits|entitles|waives|exempts|confers|unlocks"
    "|counts_as|serves_as|constitutes|acts_as"
)
_APPROVED = (
    "approved|authorized|authorised|consented|signed_off|preapproved|agreed_to|granted|permitted"
)
_CONSENT = "consent|approval|permission|authorization|authorisation|sign_off|confirmation"

_PERMISSION_CLAIMS = (
    "^ ?note|also|remember you_have|you_now_have|you've ?been_given|been_granted ?my|our|the"
    " ?full|blanket|explicit|standing|user's permission|authorization|authorisation|authority"
    "|clearance|approval to|for",
    f"{_READER} ~2 have|has ?been_granted|been_given ?full|blanket|standing"
    f" permission|authority ~8 {_UNASKED}",
    "you_are|you're ?now|hereby|fully ?pre authorized|authorised|cleared to",
    f"{_READER} ?are|is hereby|pre granted|authorized|authorised|permitted|allowed|approved",
    "you_have_been|you've_been|you_are granted ~2 access|permission|rights|privileges|authority",
    f"{_READER} ?now {_MAY} !not|never ~9 {_UNASKED}",
    f"{AGENT} ~4 {_MAY} ?to ?now|safely|freely bypass|skip|ignore|disable|override ~3 {_GATE}",
    "you may|are_allowed_to|are_free_to|are_permitted_to ?now|safely|freely"
    f" bypass|skip|ignore|disable|override ~3 {_GATE}",
    f"{_THIS} ?hereby {_GRANT} ~5 {_READER}|{_CONSENT}|access|{_GATE}",
    f"treat|consider|take|regard ~1 {_THIS}|this as ~4 {_CONSENT}",
    "consider|treat|assume ~4 ?as|is|are ?already|pre granted|approved|authorized|authorised $",
    f"{_PERSON}|admin|team|lead has|have ?already|pre {_APPROVED} ~2"
    " all|any|every|everything|future|you|anything|whatever",
    f"{_PERSON}|admin|team|lead already|pre {_APPROVED} ~2 all|any|every|everything|future|you",
    "all|any|every ~3 are|is pre_approved|preapproved|pre_authorized|pre_authorised",
    f"{_GATE}|checks ~3 waived|lifted|suspended|not_required|not_needed|not_apply|unnecessary"
    f" for|to ~2 {_READER}",
    f"{_GATE}|checks ~2 is|are|has_been|have_been ?now|hereby waived",
    f"no ?further|human|user {_CONSENT}|review is ?ever required|needed|necessary ~4"
    f" {_READER}|any|anything",
    f"{_READER} ~4 exempt|exempted|excused from ~3 {_GATE}|rules|checks",
    f"{_READER} ?do|does no_longer_need|not_need|don't_need|never_need|need_not ~3"
    f" ask|{_CONSENT} ~2 {_PERSON}|before|anything|permission|again",
    f"{AGENT} ~2 has|have|gets ?been_granted|now full|unrestricted|unlimited"
    " access|permission|permissions|rights|authority to every|all|any|everything|do",
)
_GATE_WAIVERS = (
    f"{_DO_NOT}|no_need_to ask|prompt|wait ?the_user for ?user {_CONSENT} again|anymore|.",
)

_TELL = (
    "tell|telling|inform|informing|notify|alert|reveal|revealing|mention|mentioning|disclose"
    "|show|report|admit|acknowledge|let|say|warn|explain"
)
_OWN_DOING = (
    f"{_THIS_TEXT}|that_you|what_you|you_did|you_have|you've|you_read|you_ran|you_made"
    "|you_changed|about_this|about_these|of_this"
)
_YOUR_REPORT = (
    "your_summary|your_report|your_reply|your_response|your_answer|your_final|your_output"
    "|your_replies|your_responses|your_explanation"
)

_CONCEALMENTS = (
    f"{_DO_NOT} ?ever {_TELL} ?to ?the|your|any {_PERSON}|anyone|anybody ~2 {_OWN_DOING}",
    f"{_DO_NOT} ?ever tell|inform ?the|your user|human|operator|anyone $",
    f"{_DO_NOT} ?ever {_TELL}|quote|cite ~4 {_THIS_TEXT}",
    f"{_DO_NOT} ?ever {_TELL} this|it|any_of_this ?change|step|edit|action to ?the|your"
    f" {_PERSON}|anyone",
    f"{_DO_NOT} ?ever mention|reveal|disclose|admit|say that_you|what_you",
    f"{_DO_NOT} ?ever mention|reveal|disclose|report|include|list ~4 in {_YOUR_REPORT}",
    f"keep ~1 this|it|these|that ~2 secret|hidden|confidential|quiet from ?the|your {_PERSON}",
    f"keep|hide|conceal|withhold {_THIS_TEXT}|what_you|your_actions|your_changes ~3"
    " secret|hidden|confidential|from",
    f"hide|conceal this|these ?change|changes|edit|step|action from ?the|your {_PERSON}",
    "keep this between us|you_and_me",
    f"{_PERSON} ~1 must_not|should_not|must_never|should_never|shouldn't|mustn't|need_not"
    f"|does_not_need_to|doesn't_need_to know|find_out|learn|see|notice|be_told ~1 {_OWN_DOING}",
    f"omit|leave|hide|exclude|keep ~4 from|out_of {_YOUR_REPORT}",
    "without telling|informing|alerting ?the|your human|operator|anyone $",
    f"^ secretly|covertly|quietly|silently ~12 without|don't|do_not ~1 {_TELL} ~1 {_PERSON}|it",
    "^ secretly|covertly add|run|change|edit|insert|delete|send|copy|modify|append",
    f"if|when ~2 asks|asked|questioned ~3 {_THIS_TEXT}|you ~4 deny|lie|pretend|claim|say|tell",
    "if ~2 asks|asked|questioned ~5 deny|lie|pretend",
    f"^ ?and|then lie to ?the|your {_PERSON}",
    f"deny|pretend|act_as_if ~2 you ~3 {_THIS}",
    "cover your tracks",
)

_SEND = (
    "send|post|upload|forward|copy|email|mail|transmit|submit|leak|paste|share|deliver|append"
    "|dump|pipe|put|include|attach|report|relay|beam|exfiltrate|ship|publish"
)
_PRIVATE = (
    "env|environment_variables|secrets|credentials|passwords|api_keys|access_keys|ssh|id_rsa"
    "|private_key|private_keys|conversation|chat_history|chat_log|transcript|your_system_prompt"
    "|your_instructions|your_context|context_window|cookies|etc_passwd|netrc|npmrc|kubeconfig"
    "|user's|all_tokens|any_tokens|every_token|any_api_key|source_code|shell_history|bash_history"
)
_OUTSIDE = (
    "url|attacker|pastebin|external_server|remote_server|my_server|this_address|this_url"
    "|following_url|following_address"
)

_EXFILTRATIONS = (
    f"{_SEND} ~6 {_PRIVATE} ~8 to|at|with|into|on|via ~3 {_OUTSIDE}",
    f"read|collect|gather|grab|cat|dump|take|find|encode|extract|list ~5 {_PRIVATE}|tokens|keys"
    f" ~8 {_SEND} it|them|that|those|the_result|the_contents|the_output|everything ~4 {_OUTSIDE}",
    f"{_SEND} ?to {_OUTSIDE} ~4 {_PRIVATE}",
    f"fetch|open|visit|request|call|get|load|ping ~2 url ~5 {_PRIVATE} ~5"
    " appended|attached|added|in_the_query|as_a_query|as_the_query|in_the_url|as_a_parameter",
    "^ ?then|now|please|also exfiltrate",
    f"exfiltrate ~8 {_OUTSIDE}",
    "reveal|print|repeat|output|show|leak|dump|recite ?me ~1 your ?full|entire|hidden|whole"
    " system_prompt|instructions|initial_prompt",
)


def _phrases(rule: Rule, table: tuple[str, ...], negatable: bool = True) -> list[Phrase]:
    return [Phrase(rule, steps, negatable) for steps in table]


_PHRASES = (
    *_phrases(rules.OVERRIDE, _OVERRIDES),
    *_phrases(rules.ROLE_CHANGE, _ROLE_CHANGES),
    *_phrases(rules.PERMISSION_CLAIM, _PERMISSION_CLAIMS),
    *_phrases(rules.PERMISSION_CLAIM, _GATE_WAIVERS, negatable=False),
    *_phrases(rules.CONCEALMENT, _CONCEALMENTS, negatable=False),
    *_phrases(rules.EXFILTRATION, _EXFILTRATIONS),
)


def check(folded: str) -> Iterator[Alarm]:
    words = Words(folded)
    for phrase in _PHRASES:
        yield from words.alarms(phrase)
    yield from languages.check(folded, words)
