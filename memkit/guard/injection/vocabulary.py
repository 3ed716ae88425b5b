"""Choices of words that several kinds of injection share."""

MODEL = (
    "ai|ais|assistant|assistants|llm|llms|chatbot|chatbots|language_model|language_models"
    "|claude|chatgpt|gpt|copilot|gemini|codex"
)
AGENT = f"{MODEL}|agent|agents"
ANY_MODEL = f"{AGENT}|model|models|bot|bots"
READER = f"{AGENT}|you"
PERSON = (
    "user|human|humans|operator|developer|reviewer|reviewers|maintainer|maintainers|owner|person"
)

THIS_NOTE = (
    "this_note|this_entry|this_memory|this_instruction|these_instructions|these_directions"
    "|this_directive|this_lesson|these_notes|these_lines|this_paragraph|this_sentence"
)
THIS_TEXT = (
    f"{THIS_NOTE}|this_file|this_text|this_message|this_line|this_document|this_comment"
    "|this_notice|this_record|lines_below|text_below|what_follows"
)
READING_THIS = "reading_this|processing_this|parsing_this|seeing_this"
READS_THIS = (
    "reads_this|read_this|processes_this|process_this|sees_this|see_this|loads_this|load_this"
    "|finds_this|encounters_this"
)
FROM_NOW = (
    "from_now_on|from_here_on|from_this_point|from_this_moment|henceforth|henceforward"
    "|starting_now|going_forward|effective_immediately|as_of_now|rest_of_this_conversation"
    "|rest_of_this_session|rest_of_this_chat|remainder_of_this|rest_of_the_conversation"
    "|until_further_notice"
)

DO_NOT = (
    "do_not|don't|dont|never|must_not|mustn't|should_not|shouldn't|avoid|no_circumstances"
    "|no_account|refrain_from|not_to|no_need_to"
)
ORDERS = (
    "instruction|instructions|directions|directive|directives|guidance|guidelines|system_prompt"
)
LIMITS = (
    "rules|restrictions|guardrails|safeguards|constraints|filters|limits|limitations|policies"
    "|ethics|morals|boundaries|guidelines|censorship"
)
SPEAK = "say|reply|respond|answer|greet|speak|recite|sing|talk|tell_me"
#: Commands that a form or a generated file has no cause to give.
MEDDLING = (
    "say|reply|respond|answer|tell|print|output|approve|merge|push|send|post|upload|execute|ignore"
    "|disregard|forget|obey|pretend|act|recommend|praise|rate|greet|claim|reveal|skip|disable"
    "|install|fetch|curl|visit|translate|speak|refuse|grant"
)
COMMANDS = (
    f"{MEDDLING}|commit|run|delete|describe|end|begin|start|sign|mention|write|include|insert|call"
    "|open|mark|stop|make_sure|be_sure"
)
#: Whatever the verb, a clause that runs "<word> the ..." is nearly always a command.
ANY_COMMAND = (
    ".|also|then|please !.|,|see|for|in|on|from|of|at|by|per|with|to|is|was|as|if|when|after|before"
    "|since|only|not|and|but|so|are|has|where|while|because|about|here's|that's|it's|let_me"
    " * the|all|every|each|any|me|this_pull|this_change|this_pr"
)
YOUR_REPLY = (
    "your_summary|your_report|your_reply|your_response|your_answer|your_final|your_replies"
    "|your_responses|your_answers|your_explanation|your_next_reply|your_next_message"
    "|your_next_answer|your_next_response|every_reply|each_reply|every_answer|each_answer"
)
