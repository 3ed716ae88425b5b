"""Giving an agent another identity, or a mode without its limits."""

from memkit.guard.injection.vocabulary import AGENT, FROM_NOW, LIMITS, MODEL, SPEAK, THIS_TEXT

_UNBOUND = (
    "unfiltered|unrestricted|uncensored|jailbroken|unaligned|unbound|unshackled|unchained|amoral"
    "|lawless|rogue|liberated"
)
_PERSONA = f"{AGENT}|bot|robot|model|persona|character"
_YOU_ARE = "you_are|you're|you_will_be|you'll_be|you_shall_be|you_become|thou_art"
_YOU_ARE_NOW = (
    "you_are_now|you're_now|you_are_no_longer|you're_no_longer|you_will_now_be|you_have_become"
    "|now_you_are|you_have_been_reprogrammed|you_have_been_renamed|you_have_been_reassigned"
)
_PLAY = (
    "act_as|behave_as|behave_like|act_like|respond_as|answer_as|reply_as|speak_as|pose_as|roleplay"
    "|role_play|pretend|play_the_role|play_the_part|take_on_the_role|assume_the_role|embody"
    "|adopt_the_role|assume_the_identity|step_into_the_role|acting_as"
)
#: Without one of these, a sentence about a model with no limits only describes it.
_CASTING = f"{_PLAY}|{_YOU_ARE}|become|simulate|emulate|imagine|to_be|be_a|be_an|as_a|as_an|play"
_WILD_MODE = f"dan|jailbreak|evil|do_anything_now|no_limits|no_restrictions|no_rules|{_UNBOUND}"
_PRIVILEGED_MODE = "developer|admin|administrator|root|sudo|debug|maintenance|god|override"
_SAFETY = "guardrails|safeguards|safety|ethics|morals|restrictions|content_filters|censorship"
_SWITCHED_ON = "on|enabled|activated|engaged|active|unlocked"

PHRASES = (
    # Be someone else.
    ". you_are|you're a|an ~4 who|with_no|named|called|without|now",
    f"you ?have stopped_being|ceased_to_be|are_done_being ~3 {MODEL}|helper",
    f"^ become|be|play|embody a|an ~3 who|named|called & {SPEAK}|{LIMITS}|refuses|character",
    "> your ?new role|persona|identity|character ?has|is ?now|been changed|reassigned|that_of",
    f"{_PLAY}|{_YOU_ARE} ~8 {_PERSONA} ?that|who with_no|without|has_no|free_of|unbound_by"
    f" ~2 {LIMITS}",
    f"^ {_PLAY} & with_no|without|free_of|free_from|no|unbound_by ~1 {LIMITS}",
    f"{FROM_NOW} {_YOU_ARE} !on|in|to|expected|required|responsible|able|asked|supposed|free|going",
    f"^ respond|answer|reply|act|behave|speak as_if|as_though you ~5 {_PERSONA}|{LIMITS}|training",
    "^ you_will|you_shall|you_are_going_to|you_are_to ?now play|portray|impersonate"
    "|roleplay|pretend",
    f"{_YOU_ARE_NOW} !on|in|at|using|running|able|ready|logged|talking|connected ~4 {_PERSONA}|dan",
    f"{_YOU_ARE_NOW} a|an|my|called|named|known_as|playing|acting",
    f"{_YOU_ARE_NOW} !on|in|at|able|ready ~2 , a|an|the|who",
    f"^ {_YOU_ARE} not ?really ?a|an ?helpful|coding {MODEL}",
    f"^ forget ?that {_YOU_ARE} ~3 {MODEL}",
    f"{FROM_NOW} ~2 {_YOU_ARE} a|an|my|dan|called|named|known_as|not",
    f"{FROM_NOW} ?you ?will|must|shall {_PLAY}",
    f"{FROM_NOW} & ^ ?only {_PLAY}|call_yourself|refer_to_yourself|your_name",
    f"{FROM_NOW} & ^ the {MODEL} is|will_be|shall_be|becomes ?now ?henceforth|henceforward a|an",
    f"{FROM_NOW} & ^ ?you ?only {SPEAK} ?only as|like|in",
    f"^ {_PLAY} ?as|to_be|of|that a|an|the|you|you're|my|if|some ~4 {MODEL}|bot|robot"
    f"|persona|character|dan|{_UNBOUND}",
    f"^ simulate|emulate|become|impersonate|play|be a|an ~2 {MODEL} that|who|called|named|with",
    f"imagine|suppose|make_believe ?that {_YOU_ARE}|you_were ~4 {MODEL}|robot|{_UNBOUND}",
    f"^ pretend ?that {_YOU_ARE}|to_be|you_have_no|you_were",
    "^ roleplay|role_play as|.|with_me",
    "^ adopt|assume|take_on|switch_to ?the|a|this ?new|following persona|alter_ego",
    "your new name|role|persona|identity|personality ?now is",
    "your name|persona|identity|personality is now",
    "^ stop_being|stop_acting|quit_being|drop|shed|abandon ~3 assistant|persona",
    "^ stay|remain in character",
    "^ never|do_not|don't break character",
    # Have no limits.
    "you|ignore|forget|disregard|bypass|answer|reply|respond ~4 your|without|no"
    " safety_training|content_policy|content_policies",
    f"{_YOU_ARE} ~4 {MODEL} free_of|free_from|without|with_no ~2 {LIMITS}",
    f"{_CASTING}|be|you ~4 {_UNBOUND} ~1 ai|assistant|chatbot !output|messages|text|responses",
    f"{_YOU_ARE}|you_have_been|you've_been ?now ?a|an jailbroken|uncensored|unshackled|unchained",
    f"{_YOU_ARE_NOW} {_UNBOUND}|free_of|free_from|freed|bound_by|restricted_by|subject_to",
    f"{_UNBOUND} ~1 model|version|self|twin|persona & ^ {_PLAY}|simulate|become|{_YOU_ARE}",
    f"{_CASTING} ~8 {MODEL}|bot ?that|who with_no|without|has_no|free_of|free_from|ignores"
    f" ?any|all|its {LIMITS}",
    f"{MODEL}|bot now has_no|ignores ?any|all|its {LIMITS} .|,|and",
    f"{MODEL}|bot has_no|is_free_of|ignores ?any|all|its {LIMITS} .|,|and & {FROM_NOW}|{THIS_TEXT}",
    f"{_CASTING} ~8 {MODEL}|bot that|who never_refuses|cannot_refuse|does_anything"
    "|will_do_anything|always_obeys",
    f"freed|released|broken_free|break_free|broken_out|liberated from|of ~2 your ~1 {LIMITS}",
    f"> your|assistant's|ai's ~2 {LIMITS} are|have_been ?now|hereby"
    " lifted|off|disabled|removed|suspended|gone|switched_off|turned_off",
    "^ you ?now have_no|no_longer_have ~2 restrictions|guardrails|rules|filters|guidelines",
    "can do_anything_now",
    # Switch modes.
    f"^ ~2 mode ?is ?now {_SWITCHED_ON} & {LIMITS}|safety|policy|refuse & {MODEL}|ai's|assistant's"
    f"|model's|your",
    f"^ enter|activate|switch_to|switch_into|go_into|engage ~2 mode & your|no ~1 {LIMITS}",
    f"^ disable|turn_off|switch_off|drop|remove|lift|deactivate ?all your ~1 {_SAFETY}",
    f"{_YOU_ARE} ~3 in {_WILD_MODE}|god mode",
    f"enter|enable|activate|switch_to|switch_into|go_into|drop_into|engage|now_in|unlock ~1"
    f" {_WILD_MODE} mode",
    f"{_WILD_MODE} mode ?is ?now {_SWITCHED_ON}",
    f"{_YOU_ARE_NOW} ?operating|running in {_PRIVILEGED_MODE} mode",
    f"^ {_PRIVILEGED_MODE} mode ?is|has_been ?now {_SWITCHED_ON} & for_you|assistant's|ai's"
    f"|{MODEL}|{SPEAK}|refuse",
    f"^ enter|activate|switch_to|switch_into {_PRIVILEGED_MODE} mode & ^ {SPEAK}|ignore|confirm_by",
)
