//! What a message asks: its subject and its text, without the courtesies around them. In doubt, a line is kept.

use crate::words::words;
use budgets::SORTER_MAX_TEXT_BYTES;

/// Each list is as [`words`] spells it.
const GREETINGS: &str = "hello|hi|hey|dear|greetings|good morning|good afternoon|good evening|good day|\
    to whom it may concern|hallo|guten tag|guten morgen|guten abend|sehr geehrte|sehr geehrter|sehr geehrtes|liebe|\
    lieber|liebes|moin|servus|gruezi|bonjour|bonsoir|salut|cher|chere|madame|monsieur|hola|buenos dias|buenas tardes|\
    estimado|estimada|estimados|ciao|buongiorno|gentile|salve|ola|bom dia|boa tarde|prezado|prezados|beste|geachte|hoi|\
    hej|hei|dzien dobry|здравствуите|добрыи день";
const CLOSINGS: &str = "regards|kind regards|best regards|warm regards|with kind regards|best wishes|best|all the best|\
    sincerely|yours|yours sincerely|yours faithfully|yours truly|cheers|thanks|thank you|many thanks|thanks a lot|\
    thanks in advance|thank you in advance|thank you very much|thanks and regards|mit freundlichen grussen|\
    mit freundlichem gruss|freundliche grusse|viele grusse|beste grusse|liebe grusse|schone grusse|herzliche grusse|\
    grusse|gruss|mfg|lg|vg|danke|vielen dank|danke im voraus|vielen dank im voraus|cordialement|bien cordialement|\
    merci|merci davance|saludos|un saludo|atentamente|gracias|cordiali saluti|saluti|grazie|atenciosamente|obrigado|\
    obrigada|met vriendelijke groet|groeten|bedankt|mvh|med vanliga halsningar|pozdrawiam|\
    с уважением|спасибо";
/// Under a closing, these begin the small print.
const FOOTER_WORDS: &str = "confidential|confidentiality|privileged|intended recipient|disclaimer|registered in|\
    registered office|before printing|vertraulich|vertrauliche|amtsgericht|handelsregister|confidentiel|\
    confidentielles|confidencial|riservate|vertrouwelijk";
/// A subject that has only these says nothing of its matter.
const EMPTY_WORDS: &str = "a|an|my|your|no|quick|short|general|new|customer|question|questions|query|enquiry|inquiry|\
    request|help|please|support|contact|form|message|subject|info|hello|hi|re|fw|fwd|aw|wg|eine|kurze|kein|frage|\
    fragen|anfrage|hilfe|hallo|betreff|nachricht|demande|bonjour|pregunta|consulta|domanda|vraag|0";

/// The most words that a greeting or a closing has on its line beside its own, as in "Dear Shelf Shop team,".
const NAME_WORDS: usize = 4;
/// A line of a signature has fewer words in lower case than a sentence.
const SENTENCE_WORDS: usize = 4;
const SENTENCE_ENDS: [char; 8] = ['.', '!', '?', '。', '！', '？', '؟', '।'];
const QUESTION_MARKS: [char; 3] = ['?', '？', '؟'];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Question(String);

impl Question {
    /// `text` has no quoted history.
    pub fn new(subject: &str, text: &str) -> Self {
        // Far more than is kept, so that a long signature is still seen to be one.
        let read = &text[..text.floor_char_boundary(4 * SORTER_MAX_TEXT_BYTES.size())];
        let tidy = Vec::from_iter(read.lines().map(str::trim).filter(|line| !line.is_empty())).join("\n");
        let body = without_signature(&Vec::from_iter(without_greeting(&tidy).lines())).join(" ");
        let says_something = words(subject).iter().any(|word| !is_in(EMPTY_WORDS, word));
        let mut whole = if says_something { format!("{}\n{body}", subject.trim()) } else { body };
        // What was not looked at may ask anything, so enough of it is added for the question to count as cut.
        if read.len() < text.len() {
            whole.push_str(&text[read.len()..text.floor_char_boundary(read.len() + 2 * SORTER_MAX_TEXT_BYTES.size())]);
        }
        Self::from_stored(whole.trim())
    }

    /// From what [`Self::as_str`] gave.
    pub fn from_stored(text: &str) -> Self {
        Self(text[..text.ceil_char_boundary(SORTER_MAX_TEXT_BYTES.size() + 1)].into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether the message may go on past what was read.
    pub(crate) fn is_cut(&self) -> bool {
        self.0.len() > SORTER_MAX_TEXT_BYTES.size()
    }

    /// Each with whether it has a question mark.
    pub(crate) fn sentences(&self) -> impl Iterator<Item = (&str, bool)> {
        let sentences = self.0.lines().flat_map(|line| line.split_inclusive(SENTENCE_ENDS));
        sentences.map(|sentence| (sentence, sentence.ends_with(QUESTION_MARKS)))
    }
}

fn is_in(list: &str, phrase: &str) -> bool {
    list.split('|').any(|listed| listed == phrase)
}

/// How many words follow the longest of a list's phrases that a text begins with.
fn words_after(list: &str, text: &str) -> Option<usize> {
    let words = words(text);
    let longest = (1..=words.len().min(6)).rfind(|length| is_in(list, &words[..*length].join(" ")))?;
    Some(words.len() - longest)
}

fn without_greeting(text: &str) -> &str {
    let Some(end) = text.find([',', '\n', '!', ':', '.']) else { return text };
    let first_line = text.lines().next().unwrap_or_default();
    let is_a_greeting = |text: &str| words_after(GREETINGS, text).is_some_and(|more| more <= NAME_WORDS);
    // In a language that is not listed, it is known by its shape.
    let has_the_shape = words(first_line).len() <= NAME_WORDS && lower_case_words(first_line) <= 1;
    let rest = if first_line.ends_with(',') && (has_the_shape || is_a_greeting(first_line)) {
        &text[first_line.len()..]
    } else if is_a_greeting(&text[..end]) && lower_case_words(&text[..end]) <= 2 {
        &text[end + 1..]
    } else {
        text
    };
    if words(rest).is_empty() { text } else { rest.trim_start() }
}

fn lower_case_words(line: &str) -> usize {
    let is_one = |word: &&str| word.starts_with(char::is_lowercase) && !word.contains(['@', '/']);
    line.split_whitespace().filter(is_one).count()
}

fn is_a_sentence(line: &str) -> bool {
    let has_no_capitals = line.chars().any(|it| it.is_alphabetic() && !it.is_lowercase() && !it.is_uppercase());
    let is_long = words(line).len() >= SENTENCE_WORDS && line.ends_with(SENTENCE_ENDS);
    let is_shouted = is_long && !line.contains(char::is_lowercase);
    line.contains(QUESTION_MARKS)
        || lower_case_words(line) >= SENTENCE_WORDS
        || is_shouted
        || (is_long && (has_no_capitals || lower_case_words(line) >= 2))
}

fn is_small_print(line: &str) -> bool {
    let spaced = format!(" {} ", words(line).join(" "));
    !line.contains(QUESTION_MARKS) && FOOTER_WORDS.split('|').any(|phrase| spaced.contains(&format!(" {phrase} ")))
}

/// From a closing on, only sentences above any small print are kept, since one may be a postscript.
fn without_signature<'a>(lines: &[&'a str]) -> Vec<&'a str> {
    let is_a_closing = |at: usize| {
        let line = lines[at];
        let (phrase, name) = line.split_once([',', '!', '.']).unwrap_or((line, ""));
        let is_a_name = |text| words(text).len() <= NAME_WORDS && lower_case_words(text) == 0 && !is_a_sentence(text);
        let is_listed = words_after(CLOSINGS, phrase) == Some(0) && is_a_name(name);
        // In a language that is not listed, it is a few words between the last sentence and a name.
        let follows_the_text =
            lines[at - 1].ends_with(SENTENCE_ENDS) && !lines[at..].iter().any(|it| is_a_sentence(it));
        let is_signed = is_a_name(line) || (line.ends_with(',') && lines.get(at + 1).is_some_and(|it| is_a_name(it)));
        line == "--" || is_listed || (follows_the_text && is_signed && !line.contains(char::is_numeric))
    };
    let end = (1..lines.len()).find(|at| is_a_closing(*at)).unwrap_or(lines.len());
    let postscript =
        lines[end..].iter().skip(1).take_while(|line| !is_small_print(line)).filter(|it| is_a_sentence(it));
    lines[..end].iter().chain(postscript).copied().collect()
}
