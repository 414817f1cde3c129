//! Whether a message says nothing but thanks. One unknown word, digit or question mark is enough to say no.

use budgets::EMAIL_THANKS_MAX_WORDS;

/// In English, German, French, Spanish, Italian, Portuguese, Dutch and the Nordic languages.
const THANKS: &str = "thanks thank thx cheers danke dank dankeschön merci gracias grazie obrigado obrigada bedankt \
    dankjewel tack takk tak kiitos";

/// What may stand around those. None is a word such as "perfect", which could be a yes to something that was asked.
const COURTESIES: &str = "hi hello hey dear you so very much many a lot again all best kind warm regards wishes have \
    nice day weekend hallo liebe lieber vielen herzlichen besten lieben schön sehr ihnen dir euch nochmals \
    viele beste freundliche mit freundlichen grüße grüßen grüsse gruß gruss lg mfg vg \
    schönen tag schönes wochenende bonjour \
    beaucoup cordialement bonne journée hola muchas mil saludos un saludo ciao mille tante cordiali saluti olá muito \
    cumprimentos hoi hartelijk wel je u met vriendelijke groet groeten hej så mycket mange tusen";

/// What one gives thanks for. Anywhere but after one of the second list, it could be a request.
const FAVOURS: &str = "the your quick fast help reply response die ihre deine schnelle hilfe antwort \
    votre aide réponse rapide su tu ayuda respuesta ajuda de hulp";
const FOR: &str = "for für pour por pela voor";

const MARKS: &str = ".,!¡-–—:;)'’🙏👍😊🙂😀❤\u{fe0f}";

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// In lower case.
pub fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|mark: char| !mark.is_alphabetic()).filter(|word| !word.is_empty()).map(str::to_lowercase)
}

/// The words that are no courtesy, if it says thanks and could be nothing more. It is so if those are all names.
pub fn other_words(subject: &str, text: &str) -> Option<Vec<String>> {
    // A reply's subject says nothing new.
    let subject = if crate::subjects::is_a_reply(subject) { "" } else { subject };
    let is_harmless = |mark: char| mark.is_alphabetic() || mark.is_whitespace() || MARKS.contains(mark);
    let is_short = words(subject).chain(words(text)).nth(EMAIL_THANKS_MAX_WORDS.size()).is_none();
    if !is_short || !subject.chars().chain(text.chars()).all(is_harmless) {
        return None;
    }
    let (mut others, mut says_thanks) = (Vec::new(), false);
    for clause in text.split(['.', ',', '!', ';', '\n']).chain([subject]) {
        let (mut is_after_thanks, mut is_after_for) = (false, false);
        for word in words(clause) {
            is_after_thanks |= is_in(THANKS, &word);
            is_after_for |= is_after_thanks && is_in(FOR, &word);
            let is_a_favour = is_after_for && (is_in(FOR, &word) || is_in(FAVOURS, &word));
            others.extend((!is_a_favour && !is_in(THANKS, &word) && !is_in(COURTESIES, &word)).then_some(word));
        }
        says_thanks |= is_after_thanks;
    }
    says_thanks.then_some(others)
}
