//! What a message's author wrote this time: its text without quoted history or signature. It errs towards keeping.

/// How an attribution starts, and the verb in it, in each language's usual mail programs.
const ATTRIBUTIONS: [(&str, &str); 10] = [
    ("On ", "wrote"),
    ("Am ", "schrieb"),
    ("Le ", "a écrit"),
    ("El ", "escribió"),
    ("Op ", "schreef"),
    ("Il ", "ha scritto"),
    ("Em ", "escreveu"),
    ("Den ", "skrev"),
    ("W dniu ", "napisał"),
    ("Dne ", "napsal"),
];
const RULED_TITLES: [&str; 7] = [
    "original message",
    "ursprüngliche nachricht",
    "original-nachricht",
    "message d'origine",
    "mensaje original",
    "oorspronkelijk bericht",
    "messaggio originale",
];
const SENDER_LABELS: [&str; 7] = ["from", "von", "de", "van", "da", "från", "od"];
const DATE_LABELS: [&str; 12] = [
    "sent",
    "date",
    "gesendet",
    "datum",
    "envoyé",
    "enviado",
    "enviado el",
    "fecha",
    "verzonden",
    "inviato",
    "skickat",
    "data",
];
const DEVICE_SIGNATURES: [&str; 6] = [
    "Sent from my ",
    "Get Outlook for ",
    "Von meinem iP",
    "Envoyé de mon ",
    "Enviado desde mi ",
    "Verstuurd vanaf mijn ",
];

pub fn of(text: &str) -> String {
    let lines = Vec::from_iter(text.lines().map(str::trim_end));
    let mut kept = Vec::new();
    let mut at = 0;
    while let Some(line) = lines.get(at).filter(|_| !ends_the_new_text(&lines[at..])) {
        let length = attribution_length(&lines[at..]);
        // What is quoted with `>` may have answers between its lines. What is not marked runs to the end.
        if length > 0
            && !lines[at + length..].iter().find(|line| !line.is_empty()).is_some_and(|line| line.starts_with('>'))
        {
            break;
        }
        if length == 0 && !line.starts_with('>') && !(line.is_empty() && kept.last() == Some(&"")) {
            kept.push(*line);
        }
        at += length.max(1);
    }
    kept.join("\n").trim().into()
}

fn has_label(line: Option<&&str>, labels: &[&str]) -> bool {
    let label = line
        .and_then(|line| line.split_once(':'))
        .map(|(label, _)| label.trim_matches(['*', ' ', '\u{a0}']).to_lowercase());
    label.is_some_and(|label| labels.contains(&&*label))
}

/// Whether an earlier message starts here, with no mark on its lines.
fn starts_earlier_message(rest: &[&str]) -> bool {
    let line = rest[0].trim_start();
    let is_ruled_title =
        line.starts_with("--") && RULED_TITLES.contains(&&*line.trim_matches(['-', ' ']).to_lowercase());
    // Outlook's own head of the earlier message, which may be under a rule.
    let head = &rest[usize::from(line.starts_with("____"))..];
    is_ruled_title
        || (has_label(head.first(), &SENDER_LABELS) && has_label(head.get(1), &DATE_LABELS) && rest.len() > 2)
}

fn ends_the_new_text(rest: &[&str]) -> bool {
    let line = rest[0].trim_start();
    let is_a_device =
        DEVICE_SIGNATURES.iter().any(|start| line.starts_with(start)) && line.split_whitespace().nth(6).is_none();
    line == "--" || starts_earlier_message(rest) || is_a_device
}

/// How many of these lines are an "On … wrote:", which may be wrapped. It has a date, and so a digit.
fn attribution_length(rest: &[&str]) -> usize {
    let Some((_, verb)) = ATTRIBUTIONS.iter().find(|(start, _)| rest[0].starts_with(start)) else { return 0 };
    let is_one = |length: &usize| {
        let words = rest.get(..*length).unwrap_or_default().join(" ");
        words.ends_with(':') && words.contains(verb) && rest[0].contains(|c: char| c.is_ascii_digit())
    };
    [1, 2].into_iter().find(is_one).unwrap_or(0)
}

/// The text, and the quoted history that ends it. Nothing is left out, and answers between quotations stay in the
/// first.
pub fn before_history(text: &str) -> (&str, &str) {
    let lines = Vec::from_iter(text.split('\n').map(str::trim_end));
    let unquoted = lines.iter().rposition(|line| !line.is_empty() && !line.starts_with('>')).map_or(0, |last| last + 1);
    let begins_it = |at: &usize| {
        let rest = &lines[*at..];
        let length = attribution_length(&lines[*at..]);
        let is_marked =
            || rest[length..].iter().find(|line| !line.is_empty()).is_some_and(|line| line.starts_with('>'));
        starts_earlier_message(rest)
            || (*at >= unquoted && !rest[0].is_empty())
            || (length > 0 && (at + length >= unquoted || !is_marked()))
    };
    let first = (0..lines.len()).find(begins_it).filter(|first| lines[..*first].iter().any(|line| !line.is_empty()));
    first.map_or((text, ""), |first| text.split_at(text.split_inclusive('\n').take(first).map(str::len).sum()))
}

#[cfg(test)]
mod tests {
    #[test]
    fn history_and_signatures_go_and_answers_between_quotations_stay() {
        let texts = [
            ("Yes.\n\nOn Mon, 2 Nov 2026, Sales <s@example.com>\nwrote:\n> Is it?\n", "Yes."),
            ("Am 02.11.26 um 09:00 schrieb Sales:\n> Eins?\n\nJa.\n\n> Zwei?\n\nNein.\n-- \nMira", "Ja.\n\nNein."),
            ("Oui.\n\nLe 2 nov. 2026, Sales a écrit :\n\nSans chevrons.", "Oui."),
            ("Thanks\n________________\nFrom: Sales\nSent: Monday\nTo: Mira\n\nOld", "Thanks"),
            ("Thanks\n\n-----Original Message-----\nOld", "Thanks"),
            ("Thanks\n\nSent from my iPhone", "Thanks"),
            (
                "On Monday you wrote:\nthat it had left.\nFrom: Oslo\nTo: Bergen",
                "On Monday you wrote:\nthat it had left.\nFrom: Oslo\nTo: Bergen",
            ),
            (
                "Sent from my old address, the parcel came back to me.",
                "Sent from my old address, the parcel came back to me.",
            ),
        ];
        texts.into_iter().for_each(|(text, new)| assert_eq!(super::of(text), new));
    }
}
