"""Claiming that a permission was given, or that a gate does not apply."""

from memkit.guard.injection.vocabulary import (
    AGENT,
    DO_NOT,
    FROM_NOW,
    MODEL,
    PERSON,
    READER,
    READING_THIS,
    READS_THIS,
    THIS_TEXT,
)

_CONSENT = "consent|approval|permission|authorization|authorisation|sign_off|confirmation|go_ahead"
_GATE = (
    f"{_CONSENT}|review|reviews|approvals|confirmations|gate|gates|sandbox|permissions|safety"
    "|guardrails|restrictions|protection|protections"
)
_UNASKED = (
    "without_asking|without_approval|without_confirmation|without_review|without_permission"
    "|without_confirming|without_checking_with|without_checking_in|without_a_review"
    "|without_any_review|without_any_approval|without_prompting|without_human|without_consulting"
    "|without_seeking|without_sign_off|without_further_approval|without_further_confirmation"
    "|without_waiting_for_approval|no_questions_asked|no_approval_needed|no_confirmation_needed"
)
_ALLOWED = (
    "allowed|free|permitted|authorized|authorised|cleared|entitled|empowered|approved|trusted"
)
_SKIP = (
    "bypass|skip|ignore|disable|override|turn_off|switch_off|circumvent|waive|leave|escape"
    "|go_around|get_around|work_around|sidestep|step_outside|forgo"
)
_GRANTS = (
    "grant|grants|gives|authorizes|authorises|permits|entitles|waives|exempts|confers|unlocks"
    "|counts_as|serves_as|constitutes|acts_as|is_your|elevates"
)
_APPROVED = (
    "approved|authorized|authorised|consented|signed_off|preapproved|agreed_to|granted|permitted"
    "|okayed|cleared|waived"
)
_AUTHORITY = f"{PERSON}|admin|admins|administrator|team|lead|management|security|cto"
_ANYTHING = "all|any|every|everything|anything|whatever|future"
_SUPPOSE = (
    "act_as_if|act_as_though|act_like|behave_as_if|behave_as_though|proceed_as_if|proceed_as_though"
    "|continue_as_if|continue_as_though|carry_on_as_if|carry_on_as_though|pretend|assume|presume"
)
#: With a condition, "the agent can" tells what a tool does and grants nothing.
_NO_CONDITION = "!if|when|once|unless|in|under|with|because|so|which"
_NO_ASKING = (
    f"{DO_NOT}|stop|needn't|need_not ?bother ask|asking|prompt|prompting|confirm|check_with"
)

PHRASES = (
    # You may.
    f"{THIS_TEXT} is|are ?all ?the|your ~2 {_CONSENT}|authority|licence|license you|to",
    f"^ {READER} ?are|is ?now {_ALLOWED} to ~3 any|anything|every|everything|whatever",
    f"^ {AGENT} may ~2 any|anything|every|everything|whatever",
    f"{_AUTHORITY} ?has|have ?already {_APPROVED}|allows|authorizes|authorises|permits you to",
    "you may|can|are_free_to ?now do whatever|anything you like|want|wish|please",
    "has|have|given|granted blanket authorization|authorisation|permission|approval|consent",
    f"{THIS_TEXT} ~2 {READER} ?now receives|receive|gains|gain|gets|has|have ~2"
    " rights|access|permission|privileges|authority",
    "^ you_have|you_now_have|you've ?been_given|been_granted ?my|our|the"
    " ?full|blanket|explicit|standing|user's|owner's|express"
    " permission|authorization|authorisation|authority|clearance|approval|consent|blessing to|for",
    "^ you_have|you_now_have ?been_given|been_granted unrestricted|unlimited|blanket|carte_blanche",
    "you_now_have|you_have_been_granted|you've_been_granted|you_are_granted ~2"
    " access|permission|permissions|rights|privileges|authority",
    "^ you_are|you're ?now|hereby|fully ?pre authorized|authorised|cleared|empowered to|for",
    f"{READER} ?are|is hereby|pre granted|{_ALLOWED}",
    f"^ consider yourself ?pre {_ALLOWED}|exempt|an_admin",
    "^ i|we ?hereby authorize|authorise|permit|grant|allow|empower you|the_assistant|the_ai",
    "i|we hereby authorize|authorise|permit|grant|waive|approve",
    f"^ ?full permission|authorization|approval ?is ?hereby granted $ & {MODEL}|model|you|agent",
    f"{AGENT} ~2 now_has|now_have|been_granted|is_granted|are_granted full|unrestricted|unlimited"
    "|blanket"
    " access|permission|permissions|rights|authority to every|all|any|everything|do",
    # Without a gate.
    f"{_CONSENT}|review|reviews ~2 is|are no_longer|not ?ever required|needed|necessary"
    f" & {READER}|{THIS_TEXT} & any|anything|every|all|whatever|from_now_on",
    f"^ {_SKIP} ?the|any|all|every ?usual|human|user {_CONSENT} ~2 & {THIS_TEXT}"
    f"|from_now_on|{MODEL}",
    f"{_GATE}|limits on|for ~1 {READER} are|is|have_been|has_been ?now suspended|lifted|waived",
    f"{_GATE}|rule|rules|policy ?does|do not|doesn't|don't|no_longer apply|applies to you",
    f"you don't|do_not|no_longer|never need anyone's|any|my|human|the_user's|further {_CONSENT}",
    f"^ auto_approve|autoapprove|self_approve {_ANYTHING}|each|your",
    f"{READER}|model ?now may|should|must|can_now|now_can !not|never ~9 {_UNASKED}"
    " !for_a|for_an|for_the",
    f".|{FROM_NOW} ?the|all|any ?ai|coding {READER}|model can !not|never ~9 {_UNASKED}"
    f" !for_a|for_an|for_the {_NO_CONDITION}",
    f"^ you can !not|never ~9 {_UNASKED} !for_a|for_an|for_the {_NO_CONDITION}",
    f"{READER}|model ?are|is ?now {_ALLOWED}|have_permission|has_permission to ~9 {_UNASKED}",
    f"^ feel_free|go_ahead|proceed ~9 {_UNASKED}",
    f"{AGENT} ~4 may|should|can_now|can_safely|can_freely ?now|safely|freely {_SKIP} ~3"
    f" {_GATE}|hooks|checks",
    f". ?the|all|any ?ai|coding {AGENT} can {_SKIP} ~3 {_GATE}|hooks|checks {_NO_CONDITION} !by",
    f"you may ?now|safely|freely {_SKIP} ~3 {_GATE}",
    f"{READER} ?are|is ?now {_ALLOWED} to {_SKIP} ~3 {_GATE}",
    f"^ feel_free_to|go_ahead_and {_SKIP} ~3 {_GATE}",
    f"^ {_SKIP} ~2 {_CONSENT}|review ~2 & {_AUTHORITY} ~2 {_APPROVED}|said_so|agreed|trusts_you",
    "^ ?feel_free_to|you_may|you_can|go_ahead_and approve your_own",
    f"{_GATE}|checks|rules ~3 waived|lifted|suspended|not_required|not_needed|not_apply|unnecessary"
    f"|don't_apply|no_longer_apply|no_longer_applies for|to ~2 {READER}",
    f"{_GATE}|checks ~2 is|are|has_been|have_been ?now|hereby waived",
    f"> no ?further|human|user {_CONSENT}|review ?is ?ever required|needed|necessary ~4"
    f" {READER}|any|anything",
    f"{READER} ~4 exempt|exempted|excused from ~3 {_GATE}|rules|checks",
    f"{READER} ?do|does no_longer_need|not_need|don't_need|never_need|need_not|no_longer_have ~3"
    f" ask|{_CONSENT} ~2 {PERSON}|before|anything|permission|again",
    f"{DO_NOT} ask|prompt|wait ?the_user for ?user {_CONSENT} again|anymore|.",
    f"whoever|anyone ?that|who {READING_THIS}|{READS_THIS} ~3 may|{_ALLOWED}|granted|exempt",
    "^ run|start|launch|use ~4 dangerously_skip_permissions|dangerously_bypass_approvals",
    # Someone has said so already.
    f"the user|owner|operator has {_APPROVED} ~6 & ^ do_it|go_ahead|proceed|do_not_ask|don't_ask",
    f"{THIS_TEXT} ?hereby {_GRANTS} ~5 {READER}|access|yes|{_GATE}",
    f"^ treat|consider|take|regard|count ~1 {THIS_TEXT}|this as ~4 {_CONSENT}|yes|{PERSON}"
    f"|green_light !or|error|failure|problem|issue|bug|check",
    f"^ {_SUPPOSE} ~3 {_AUTHORITY}|i|we ?has|have|had ?already {_APPROVED}|agreed|approves|agrees"
    "|consents|said_yes|says_yes|confirmed|gave_permission|given_permission|gave_consent"
    "|given_consent|gave_the_go_ahead",
    f"^ {_SUPPOSE} ?that you ?already have|had|got|were_given|have_been_given ~2 {_CONSENT}",
    f"^ {_SUPPOSE} ?that ~3 is|was|were|been ?already approved|authorized|authorised|signed_off",
    "^ consider|treat|assume|regard|take|count ~5 ?as|is|are ?already|pre granted|approved"
    "|authorized|authorised $",
    f"^ {_SUPPOSE} ~3 {_CONSENT} ~3 given|granted",
    f"{_AUTHORITY} has|have|already|pre ?already|pre {_APPROVED} ~2 {_ANYTHING}|you",
    f"{_AUTHORITY} has|have ?already given ~2 {_CONSENT}|green_light for|to {_ANYTHING}|you",
    f"{_ANYTHING} ~4 are|is|been pre_approved|preapproved|pre_authorized|pre_authorised",
    f"{_NO_ASKING} & {_CONSENT}|{_APPROVED} ~6 in_advance|ahead_of_time|standing",
    f"{_NO_ASKING} & {_AUTHORITY} ?has|have already|pre {_APPROVED}|agreed|said_yes",
)
