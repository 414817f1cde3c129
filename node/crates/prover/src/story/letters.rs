//! Writes the message that has the values which a solver found.

use super::{Letter, Teller};
use crate::{
    inputs::message::{Message, USUAL_SENDER},
    values::Shape,
};
use serde_json::{Value, json};

/// The headers that make mail automated for each reason, best first.
const MARKS: [(&str, &[(&str, &str)]); 4] = [
    ("bounce", &[("X-Failed-Recipients", "noah@example.org")]),
    ("auto_reply", &[("Auto-Submitted", "auto-replied"), ("X-Autorespond", "yes")]),
    ("list", &[("List-Id", "<news.example.org>"), ("List-Help", "<mailto:news@example.org>")]),
    ("replies_suppressed", &[("X-Auto-Response-Suppress", "All")]),
];
const SPAM_MARKS: [(&str, &str); 3] =
    [("X-Spam-Flag", "YES"), ("X-Spam", "Yes"), ("X-MS-Exchange-Organization-SCL", "9")];
/// Examples that are tried together must not share one sender's daily allowance of replies.
const SENDERS: [(&str, &str); 8] = [
    ("mira", "Mira Lind"),
    ("jonas", "Jonas Berg"),
    ("amara", "Amara Obi"),
    ("luis", "Luis Vega"),
    ("hana", "Hana Sato"),
    ("omar", "Omar Aziz"),
    ("elin", "Elin Dahl"),
    ("ravi", "Ravi Nair"),
];

/// Each is long enough to be known for its language.
const OPENINGS: [(&str, &str); 9] = [
    ("de", "Guten Tag, ich habe letzte Woche etwas bestellt und möchte Sie gern dazu fragen."),
    ("en", "Hello, I ordered something from you last week and would like to ask you about it."),
    ("es", "Hola, la semana pasada hice un pedido y quería hacerles una pregunta sobre su estado."),
    ("fr", "Bonjour, j'ai passé une commande la semaine dernière et je voudrais vous poser une question."),
    ("it", "Buongiorno, la settimana scorsa ho fatto un ordine e vorrei chiedervi una cosa a riguardo."),
    ("nl", "Goedemiddag, ik heb vorige week iets besteld en wil daar graag een vraag over stellen."),
    ("pl", "Dzień dobry, w zeszłym tygodniu złożyłem zamówienie i chciałbym o nie zapytać."),
    ("pt", "Olá, fiz uma encomenda na semana passada e gostaria de saber mais informações sobre ela."),
    ("sv", "Hej, jag beställde något förra veckan och skulle gärna vilja fråga om det."),
];

/// `x_priority` as `X-Priority`.
fn header_name(key: &str) -> String {
    let capitalized = |word: &str| word.get(..1).map(|first| first.to_uppercase() + &word[1..]).unwrap_or(word.into());
    Vec::from_iter(key.split('_').map(capitalized)).join("-")
}

fn key_of(header: &str) -> String {
    header.to_lowercase().replace('-', "_")
}

impl Teller<'_> {
    fn field(&self, message: &Message, name: &str) -> Value {
        message.fields.get(name).and_then(|field| self.world.concrete(*field, self.model)).unwrap_or_default()
    }

    fn text_of(&self, message: &Message, name: &str) -> Option<String> {
        self.field(message, name).as_str().map(String::from)
    }

    /// Whether the goal lets a text field of a message be this.
    pub(super) fn allows(&self, message: &Message, name: &str, value: &str) -> bool {
        let alternatives = message.fields.get(name).map(|field| self.world.alternatives(*field));
        alternatives.iter().flat_map(|it| it.iter()).all(|(_, shape)| match shape {
            Shape::Text(variable) => self.model.allows(*variable)(value),
            _ => true,
        })
    }

    /// `sender` is whom it should be from, if that makes no difference.
    pub(super) fn letter(&self, message: &Message, mailbox: &str, sender: Option<&str>) -> Letter {
        let (mut from, mut return_path) =
            (self.text_of(message, "from"), self.text_of(message, "return_path").unwrap_or_default());
        let (local, name) = SENDERS[self.number % SENDERS.len()];
        let renamed =
            from.as_ref().and_then(|from| from.strip_prefix("mira@")).map(|domain| format!("{local}@{domain}"));
        let preferred = sender.filter(|_| from.as_deref() == Some(USUAL_SENDER)).map(String::from).or(renamed);
        let is_allowed =
            |address: &String| ["from", "return_path"].iter().all(|field| self.allows(message, field, address));
        if let Some(address) = preferred.filter(is_allowed).filter(|_| from.as_ref() == Some(&return_path)) {
            (from, return_path) = (Some(address.clone()), address);
        }
        let named = self
            .text_of(message, "from_name")
            .map(|found| if self.allows(message, "from_name", name) { name.into() } else { found });
        let delivered_to = self.text_of(message, "delivered_to").unwrap_or(mailbox.into());
        let mut letter = Letter {
            envelope_from: Some(return_path).filter(|address| Some(address) != from.as_ref()),
            envelope_to: Some(delivered_to.clone()),
            from: Some(match (named, from) {
                (Some(name), Some(from)) if name.chars().all(|it| it.is_ascii_alphabetic() || it == ' ') => {
                    format!("{name} <{from}>")
                }
                (Some(name), Some(from)) => format!("{name:?} <{from}>"),
                (_, from) => from.unwrap_or_default(),
            }),
            subject: self.text_of(message, "subject").unwrap_or_default(),
            body: self.body(message, mailbox),
            attachments: self.field(message, "attachments").as_array().cloned().unwrap_or_default(),
            ..Letter::default()
        };
        self.reword(&mut letter, message);
        self.address(&mut letter, message, &delivered_to);
        self.mark(&mut letter, message);
        for (key, value) in self.field(message, "headers").as_object().into_iter().flatten() {
            letter.headers.retain(|name, _| key_of(name) != *key);
            letter.headers.insert(header_name(key), value.as_str().unwrap_or_default().into());
        }
        letter
    }

    /// Gives it words in which the Node finds thanks, or a language.
    fn reword(&self, letter: &mut Letter, message: &Message) {
        let allows = |body: &String| ["text", "new_text"].iter().all(|name| self.allows(message, name, body));
        let language = self.text_of(message, "language");
        let opening = OPENINGS.iter().find(|(code, _)| Some(*code) == language.as_deref()).map(|(_, it)| *it);
        let mut bodies =
            Vec::from_iter(opening.into_iter().flat_map(|it| [it.into(), format!("{it}\n{}", letter.body)]));
        if self.field(message, "is_thanks") == true {
            let subject = format!("Re: {}", letter.subject);
            letter.subject =
                Some(subject).filter(|it| self.allows(message, "subject", it)).unwrap_or(letter.subject.clone());
            bodies = vec!["Thanks!".into()];
        }
        letter.body = bodies.into_iter().find(allows).unwrap_or(letter.body.clone());
    }

    /// What is only in `text` is quoted from an earlier message.
    fn body(&self, message: &Message, mailbox: &str) -> String {
        let [text, new_text] = ["text", "new_text"].map(|name| self.text_of(message, name).unwrap_or_default());
        if self.allows(message, "new_text", &text) || text == new_text {
            return text;
        }
        if self.allows(message, "text", &new_text) {
            return new_text;
        }
        let quoted = String::from_iter(text.lines().map(|line| format!("\n> {line}")));
        format!("{new_text}\n\nOn Mon, 1 Dec 2025 at 09:00, Support <{mailbox}> wrote:{quoted}").trim_start().into()
    }

    fn address(&self, letter: &mut Letter, message: &Message, recipient: &str) {
        let listed = |name| {
            let addresses = self.field(message, name);
            Vec::from_iter(addresses.as_array().into_iter().flatten().filter_map(Value::as_str)).join(", ")
        };
        let to = listed("to");
        if to != recipient {
            letter.headers.insert("To".into(), if to.is_empty() { "undisclosed-recipients:;".into() } else { to });
        }
        let others = [("Cc", listed("cc")), ("Reply-To", self.text_of(message, "reply_to").unwrap_or_default())];
        letter
            .headers
            .extend(others.into_iter().filter(|(_, value)| !value.is_empty()).map(|(name, it)| (name.into(), it)));
    }

    /// Adds that from which the Node finds a message automated, spam, forged or unreadable.
    fn mark(&self, letter: &mut Letter, message: &Message) {
        let read = self.world.members_read.borrow().get(&message.name).cloned().unwrap_or_default();
        let mut add_one_of = |marks: &[(&str, &str)]| {
            let is_unread = |(name, _): &&(&str, &str)| !read.contains_key(&key_of(name));
            letter.headers.extend(
                marks.iter().find(is_unread).or(marks.first()).map(|(name, it)| (name.to_string(), it.to_string())),
            );
        };
        let (content, reason) = (&message.content, self.text_of(message, "automated_reason"));
        let has_an_envelope = !self.model.text(content.return_path).is_empty();
        if let Some((_, marks)) = MARKS.iter().find(|(word, _)| Some(*word) == reason.as_deref() && has_an_envelope) {
            add_one_of(marks);
        }
        let others: [(_, &[_]); 3] = [
            (content.is_spam, &SPAM_MARKS),
            (content.fails_dmarc, &[("Authentication-Results", "mx.example.com; dmarc=fail")]),
            (content.passes_dmarc, &[("Authentication-Results", "mx.example.com; dmarc=pass")]),
        ];
        others.into_iter().filter(|(holds, _)| self.model.holds(*holds)).for_each(|(_, marks)| add_one_of(marks));
        if self.model.holds(content.is_unreadable) {
            letter.attachments.push(json!({"filename": "smime.p7m", "content_type": "application/pkcs7-mime"}));
        }
    }
}
