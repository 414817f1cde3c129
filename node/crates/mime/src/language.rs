//! Which language a message is in.

use budgets::{EMAIL_LANGUAGE_MIN_CONFIDENCE_PERCENT, EMAIL_LANGUAGE_MIN_LETTERS, EMAIL_LANGUAGE_SAMPLE_BYTES};
use whatlang::{Detector, Lang};

/// Each language that is told apart, as ISO 639-3 and as ISO 639-1. The fewer that share a script, the less text it
/// takes, so those in which a desk is unlikely to get mail, and which resemble a common one, are left out.
const CODES: &str = "ara:ar ben:bn bul:bg cat:ca ces:cs cmn:zh dan:da deu:de ell:el eng:en est:et fin:fi fra:fr guj:gu \
    heb:he hin:hi hrv:hr hun:hu hye:hy ind:id ita:it jpn:ja kan:kn kat:ka khm:km kor:ko lav:lv lit:lt mal:ml nld:nl \
    nob:no pan:pa pes:fa pol:pl por:pt ron:ro rus:ru slk:sk slv:sl spa:es srp:sr swe:sv tam:ta tel:te tgl:tl tha:th \
    tur:tr ukr:uk urd:ur vie:vi";

fn codes() -> impl Iterator<Item = (Lang, &'static str)> {
    CODES
        .split(' ')
        .filter_map(|pair| pair.split_once(':'))
        .filter_map(|(long, short)| Some((Lang::from_code(long)?, short)))
}

/// Its two-letter code, unless that is in doubt. A subject is often a reply's, and so in another's words: it counts
/// only where the text is not enough.
pub fn of(subject: &str, text: &str) -> Option<&'static str> {
    let text = &text[..text.floor_char_boundary(EMAIL_LANGUAGE_SAMPLE_BYTES.size())];
    let subject = Some(subject).filter(|subject| !crate::subjects::is_a_reply(subject)).unwrap_or_default();
    let subject = &subject[..subject.floor_char_boundary(EMAIL_LANGUAGE_SAMPLE_BYTES.size())];
    detect(text).or_else(|| detect(&format!("{subject}\n{text}")).filter(|_| !subject.is_empty()))
}

fn detect(text: &str) -> Option<&'static str> {
    // Addresses and order numbers are in no language.
    let is_prose = |word: &&str| !word.contains(|mark: char| mark.is_ascii_digit() || "@/_".contains(mark));
    let prose = Vec::from_iter(text.split_whitespace().filter(is_prose)).join(" ");
    // A letter of another script than the Latin one says more, and takes more bytes.
    let letters: usize = prose.chars().filter(|mark| mark.is_alphabetic()).map(char::len_utf8).sum();
    if letters < EMAIL_LANGUAGE_MIN_LETTERS.size() {
        return None;
    }
    let found = Detector::with_allowlist(codes().map(|(language, _)| language).collect()).detect(&prose)?;
    let is_sure = found.confidence() * 100.0 >= EMAIL_LANGUAGE_MIN_CONFIDENCE_PERCENT.value() as f64;
    codes().find(|(language, _)| is_sure && *language == found.lang()).map(|(_, code)| code)
}

#[cfg(test)]
mod tests {
    /// Each line is a code, or `-` for a text in no language, and a message. They are model-written.
    const SAMPLES: &str = include_str!("../tests/languages.txt");

    #[test]
    fn most_short_messages_are_told_rightly() {
        let samples = SAMPLES.lines().filter_map(|line| line.split_once(' '));
        let found = samples.filter_map(|(code, text)| Some((code, super::of("", text)?)));
        let (right, wrong): (Vec<_>, Vec<_>) = found.partition(|(wanted, found)| wanted == found);
        assert_eq!((right.len(), wrong), (38, vec![("-", "fi")]));
    }

    #[test]
    fn every_code_names_a_language() {
        assert_eq!(super::codes().count(), super::CODES.split(' ').count());
    }
}
