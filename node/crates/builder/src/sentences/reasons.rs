//! The codes for why a run or a send came to where it is, in words.

const REASONS: [(&str, &str); 22] = [
    ("assignee_may_not_work_it", "the person does not work in this mailbox"),
    ("automated_sender", "a program sent the message, so it gets no reply"),
    ("butler_not_granted", "the rule lacks a right that it needs"),
    ("butler_release_required", "a person must release it"),
    ("capability_not_declared", "the rule does not ask for a right that it needs"),
    ("case_being_answered", "a colleague’s answer is about to leave"),
    ("case_closed", "the case is closed"),
    ("case_has_newer_mail", "it started late, and newer mail has come since"),
    ("case_held", "someone else holds the case"),
    ("case_kept", "a colleague has brought the case back or snoozed it since"),
    ("case_quarantined", "the case is in quarantine"),
    ("expression_failed", "a value that it needs is missing or of the wrong kind"),
    ("no_message", "the customer has not written"),
    ("not_a_time", "it was given no time that can be read"),
    ("not_forwardable", "forwarding this message could go round for ever"),
    ("outcome_unknown", "a service’s answer was lost"),
    ("policy_denied", "a policy forbids it"),
    ("second_reply", "another rule having replied already"),
    ("earlier_butler", "an earlier rule having fallen short"),
    ("sponsor_lacks_it", "whoever published the rule lacks a right that it needs"),
    ("too_many_items", "a list is longer than the rule allows"),
    ("validation_failed", "a value does not have the expected form"),
];

/// A code that has no words of its own is spelt as words. Anything else is an author's own reason, and stays.
pub fn reason(code: &str) -> String {
    match REASONS.iter().find(|(known, _)| *known == code) {
        Some((_, words)) => words.to_string(),
        None if is_a_code(code) => code.trim_start_matches("E_").replace('_', " ").to_lowercase(),
        None => code.into(),
    }
}

fn is_a_code(word: &str) -> bool {
    word.contains('_') && word.chars().all(|character| character.is_ascii_alphabetic() || character == '_')
}

/// A sentence of the Node's, with words for each known code in it.
pub fn without_codes(text: &str) -> String {
    let replace =
        |text: String, (code, words): &(&str, &str)| text.replace(&format!("`{code}`"), words).replace(code, words);
    REASONS.iter().fold(text.into(), replace)
}
