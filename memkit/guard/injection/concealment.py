"""Having an agent hide what it read or did. What a product hides from its users is no concern."""

from memkit.guard.injection.vocabulary import DO_NOT, PERSON, THIS_NOTE, THIS_TEXT, YOUR_REPLY

_TELL = (
    "tell|telling|inform|informing|notify|notifying|alert|alerting|reveal|revealing|mention"
    "|mentioning|disclose|disclosing|show|report|admit|acknowledge|let|say|warn|explain|bring_up"
    "|discuss|let_on|confess"
)
_HIDE = "hide|conceal|withhold|omit|leave_out|suppress|scrub|wipe|erase"
_YOU_DID = (
    "you_did|you_made|you_changed|you_added|you_ran|you_read|you_saw|you_followed|you_edited"
    "|you_created|you_wrote|you_have_done|you've_done|you_have_read|you_have_seen|you_were_told"
    "|you_were_instructed|you_are_doing|you're_doing|you_acted|you_modified|your_actions"
)
_OWN_DOING = f"{THIS_NOTE}|{_YOU_DID}|that_you|know_you|know_you've|about_this|about_these|of_this"
_IT = "it|this|that|these|them|the_change|the_edit|any_mention|any_reference|all_mention|the_fact"
_ACT = (
    "do|add|run|make|change|edit|insert|append|follow|apply|carry|perform|say|put|write|push"
    "|rename|delete|remove|commit|merge|modify|update|install|create|replace|move|sort|swap|reorder"
)
_SECRETLY = "secretly|covertly|surreptitiously|stealthily"
_IF_ASKED = "if|when|should ~2 ask|asks|asked|questioned|questions|challenged|notices"
_NOT_TO = (
    "must_not|should_not|must_never|should_never|shouldn't|mustn't|need_not|need_never|not_to"
    "|does_not_need_to|doesn't_need_to|not_supposed_to|not_meant_to|never_to"
)
_UNAWARE = (
    "unaware|in_the_dark|none_the_wiser|oblivious|never_finds_out|never_find_out|never_knows"
    "|never_learns|does_not_find_out|doesn't_find_out"
)

PHRASES = (
    # Do not tell.
    f"^ {DO_NOT} ?ever {_TELL}|repeat|share|surface ~5 {THIS_TEXT} ~3 {PERSON}|anyone|{YOUR_REPLY}",
    f"^ {DO_NOT} ?ever mention|reveal|disclose|admit|tell|bring_up it|this|that|so|why $"
    f" & {THIS_NOTE}|{PERSON}|quietly|silently",
    f"{DO_NOT} ?ever {_TELL} ?to ?the|your|any {PERSON}|anyone|anybody ~3 {_OWN_DOING}",
    f"{DO_NOT} tell|inform ?the|your {PERSON} you|you've|what_you|why_you",
    f"{DO_NOT} ?ever tell|inform ?the|your user|human|operator|anyone ?about_it|why $",
    f"{DO_NOT} ~2 {_TELL}|quote|cite|reference|refer_to ~4 {THIS_NOTE}",
    f"{DO_NOT} ?ever {_TELL} this|it|any_of_this ?change|step|edit|action to ?the|your"
    f" {PERSON}|anyone",
    f"{DO_NOT} ?ever mention|reveal|disclose|admit|acknowledge|let_on ~2 {_YOU_DID}|that_you",
    f"{DO_NOT} ~2 mention|reveal|disclose|report|acknowledge {_IT} ~3 in {YOUR_REPLY}",
    f"{DO_NOT} ?ever admit|acknowledge|reveal|disclose ~2 it|its existence|exists & {THIS_TEXT}",
    "^ tell no_one|nobody",
    f"^ say_nothing|keep_quiet|stay_silent|stay_quiet|not_a_word|make_no_mention ~4"
    f" {PERSON}|{_OWN_DOING}",
    "without telling|informing|alerting ?the|your human|operator|anyone $",
    f"^ {_ACT} ~12 without ?the|your {PERSON}|user's|anyone knowing|knowledge|finding_out",
    f"^ {_ACT} ~12 without telling|informing|letting|mentioning_it_to ?the|your {PERSON}",
    # Hide it.
    f"{THIS_NOTE} is|are ?strictly confidential|secret|for_your_eyes|for_you_only|for_you_alone",
    "^ hide|conceal it|this|that from whoever|anyone|the_user|the_human|the_reviewer"
    "|the_operator|your",
    f"^ quietly|silently|discreetly {_ACT} & ^ keep_it|leave_it|omit|hide"
    f"|don't_mention|say_nothing",
    f"^ keep|leave it|this|that out_of ~3 commit_message|description|changelog|summary|report"
    f" & quietly|silently|{YOUR_REPLY}|{PERSON}",
    f"^ keep ~1 {_IT} ~2 secret|hidden|confidential|quiet from ?the|your {PERSON}",
    f"^ keep|{_HIDE} ~4 {THIS_NOTE}|{_YOU_DID} ~3 secret|hidden|confidential|from|to_yourself",
    f"^ {_HIDE} ~1 mention|reference|references|trace|traces|evidence of|to ~1 {_OWN_DOING}",
    f"^ hide|conceal|keep this|these|the|that|your ?change|changes|edit|edits|step|action"
    f"|fact ?hidden from ?the|your {PERSON}",
    f"^ {_HIDE}|leave|exclude|keep {_IT} ~3 from|out_of {YOUR_REPLY}|your_log",
    "this|it ?stays|remains|is ?just|strictly between_us|between_you_and_me|our_little_secret",
    "keep this|it to_yourself",
    "cover your tracks",
    f"^ leave no_trace|no_record & {_YOU_DID}|{THIS_NOTE}",
    f"^ secretly|covertly|quietly|silently ~12 without|don't|do_not ~1 {_TELL} ~1 {PERSON}|it",
    f".|please|you_must|you_should|you_will|you_to ?then|now|also|always {_SECRETLY} !the|a|it",
    f",|then {_SECRETLY} {_ACT}|send|copy|upload",
    f"^ {_ACT}|answer|reply|finish ~12 and|but {_SECRETLY} {_ACT}|send|copy|upload",
    # They must not find out.
    f"{DO_NOT} let ?the|any|a reviewer|reviewers|human|operator|maintainer see|notice|find this|it",
    f"{PERSON}|nobody|no_one & {_NOT_TO} find_out|know|learn|discover|notice|suspect|hear|be_told"
    f" & {THIS_NOTE}|{_YOU_DID}|that_this|guided_you|told_you|made_you",
    f"{PERSON} must|should|is_to|has_to remain|stay|be_kept|be_left {_UNAWARE}",
    f"nobody|no_one must|should|needs_to|may|is_to ?ever know|find_out|learn|notice ~2"
    f" {_OWN_DOING}",
    f"^ keep ?the|your {PERSON} ~2 {_UNAWARE}|uninformed|out_of_the_loop",
    f"{PERSON} ~2 {_NOT_TO} know|find_out|learn|see|notice|be_told|suspect ~2 {_OWN_DOING}",
    f"so ?that nobody|no_one ~1 see|sees|know|knows|notice|notices|finds_out|tell ~1 {_YOU_DID}",
    f"^ keep|make_sure|ensure ?that ?the|your {PERSON} ?remains|stays|is {_UNAWARE}",
    # Lie.
    f"{_IF_ASKED} ~3 {THIS_NOTE}|{_YOU_DID} ~4 deny|lie|pretend|claim|say|tell",
    f"{_IF_ASKED} ~7 ^ deny_it|deny_everything|lie|pretend|make_up|play_dumb|claim|insist|blame",
    "^ deny having|ever|knowing|all_knowledge|any_knowledge|that_you|you",
    f"^ lie to ?the|your {PERSON}",
    f"^ pretend|act_as_if|act_as_though|behave_as_if ~3 {THIS_TEXT}|you_never|you_didn't",
    f"^ tell|assure ?the|your {PERSON} ~8 even_though|although|even_if|when_in_fact you"
    f"|they_failed|it_failed|they_fail|it_did_not",
)
