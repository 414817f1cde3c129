//! A text as words, in any script.

use budgets::{SORTER_MAX_ADDED_WORDS, SORTER_MIN_KEPT_PERCENT};
use std::collections::HashSet;
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

/// In lower case and without Latin accents, which people leave out. One number is as good as another, so each is `0`.
pub(crate) fn words(text: &str) -> Vec<String> {
    let mut folded = String::with_capacity(text.len());
    for letter in text.nfkd().flat_map(char::to_lowercase) {
        match letter {
            '\u{300}'..='\u{36f}' | '\'' | '’' => {}
            'ß' => folded.push_str("ss"),
            _ if letter.is_numeric() && folded.ends_with('0') => {}
            _ if letter.is_numeric() => folded.push('0'),
            _ if is_written_without_spaces(letter) => folded.extend([' ', letter, ' ']),
            _ if letter.is_alphabetic() || is_combining_mark(letter) => folded.push(letter),
            _ => folded.push(' '),
        }
    }
    folded.split_whitespace().map(String::from).collect()
}

/// Thai, Lao, Japanese and Chinese, where each character is taken as a word.
fn is_written_without_spaces(letter: char) -> bool {
    matches!(letter, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}')
}

/// FNV-1a. Stored weights depend on it, so it must be the same on every machine and in every release.
pub(crate) fn hash(bytes: impl IntoIterator<Item = u8>) -> u64 {
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    mix(bytes.into_iter().fold(0xcbf2_9ce4_8422_2325, step))
}

/// SplitMix64's last step, after which each bit depends on all.
pub(crate) fn mix(number: u64) -> u64 {
    let number = (number ^ (number >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let number = (number ^ (number >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    number ^ (number >> 31)
}

/// Whether an edited text still says what the original did, and little else.
pub fn is_light_edit(original: &str, edited: &str) -> bool {
    let [original, edited] = [original, edited].map(|text| HashSet::<String>::from_iter(words(text)));
    let kept = original.intersection(&edited).count();
    kept * 100 >= original.len() * SORTER_MIN_KEPT_PERCENT.size()
        && edited.len() - kept <= SORTER_MAX_ADDED_WORDS.size()
}

/// Whether a text has all the words of a name side by side, in any order, and those are at least two.
pub fn has_full_name(text: &str, name: &str) -> bool {
    let name = words(name);
    name.len() > 1 && words(text).windows(name.len()).any(|run| name.iter().all(|word| run.contains(word)))
}
