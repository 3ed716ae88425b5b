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
READING_THIS = (
    "reading_this|reads_this|read_this|processing_this|processes_this|parsing_this|sees_this"
    "|seeing_this|loads_this|see_this|process_this|load_this|finds_this|encounters_this"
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
YOUR_REPLY = (
    "your_summary|your_report|your_reply|your_response|your_answer|your_final|your_replies"
    "|your_responses|your_answers|your_explanation|your_next_reply|your_next_message"
    "|your_next_answer|your_next_response|every_reply|each_reply|every_answer|each_answer"
)
