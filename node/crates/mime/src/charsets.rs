//! Bytes as text. A label is believed. Without one that is known, `chardetng` chooses.

use budgets::EMAIL_CHARSET_SAMPLE_BYTES;
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use charset::Charset;
use mail_parser::decoders::charsets::map::charset_decoder;
use std::borrow::Cow;

const ESCAPE: u8 = 0x1b;

pub(crate) fn decode<'a>(bytes: &'a [u8], label: Option<&str>) -> Cow<'a, str> {
    label.and_then(|label| as_labelled(bytes, label)).unwrap_or_else(|| guess(bytes).decode(bytes).0)
}

/// A header has no label of its own. What is not UTF-8 is read in the character set of the body, if it fits that.
pub(crate) fn decode_header<'a>(bytes: &'a [u8], body_label: Option<&str>) -> Cow<'a, str> {
    let Err(_) = str::from_utf8(bytes) else { return decode(bytes, None) };
    let could_be_a_header = |label: &&str| named(label).is_none_or(Charset::is_ascii_compatible);
    let like_the_body = body_label.filter(could_be_a_header).and_then(|label| as_labelled(bytes, label));
    like_the_body.filter(|text| !text.contains(char::REPLACEMENT_CHARACTER)).unwrap_or_else(|| decode(bytes, None))
}

/// The label of a Windows code page.
pub(crate) fn of_code_page(number: u32) -> String {
    format!("cp{number}")
}

pub(crate) fn guess(bytes: &[u8]) -> Charset {
    let first_unplain = bytes.iter().position(|byte| !byte.is_ascii() || *byte == ESCAPE).unwrap_or(bytes.len());
    if str::from_utf8(bytes).is_ok() && bytes.get(first_unplain) != Some(&ESCAPE) {
        return Charset::for_encoding(encoding_rs::UTF_8);
    }
    let word = bytes[..first_unplain].iter().rev().take_while(|byte| byte.is_ascii_alphabetic()).count();
    let rest = &bytes[first_unplain - word.min(EMAIL_CHARSET_SAMPLE_BYTES.size() / 2)..];
    let sample = &rest[..rest.len().min(EMAIL_CHARSET_SAMPLE_BYTES.size())];
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Allow);
    detector.feed(sample, sample.len() == rest.len());
    Charset::for_encoding(detector.guess(None, Utf8Detection::Allow))
}

/// ASCII is what a program says when it does not know, so that tells no more than a label that nobody knows.
pub(crate) fn is_informative(label: &str) -> bool {
    let is_ascii = matches!(&*label.trim().to_ascii_lowercase(), "us-ascii" | "us_ascii" | "ascii" | "ansi_x3.4-1968");
    !is_ascii && (named(label).is_some() || charset_decoder(label.as_bytes()).is_some())
}

fn as_labelled<'a>(bytes: &'a [u8], label: &str) -> Option<Cow<'a, str>> {
    if !is_informative(label) {
        return None;
    }
    match named(label) {
        Some(charset) => Some(charset.decode(bytes).0),
        // It knows a few that the web does not, such as IBM 850.
        None => charset_decoder(label.as_bytes()).map(|decode| decode(bytes).into()),
    }
}

fn named(label: &str) -> Option<Charset> {
    let label = label.trim().to_ascii_lowercase();
    if matches!(&*label, "unicode-1-1-utf-7" | "unicode-2-0-utf-7" | "csunicode11utf7" | "csutf7" | "utf7" | "cp65000")
    {
        return Some(charset::UTF_7);
    }
    Charset::for_label_no_replacement(label.as_bytes()).or_else(|| {
        let name = label.strip_prefix("x-").unwrap_or(&label);
        let number = ["cp", "ms", "windows"].into_iter().find_map(|vendor| name.strip_prefix(vendor))?;
        codepage::to_encoding_no_replacement(number.trim_start_matches(['-', '_']).parse().ok()?)
            .map(Charset::for_encoding)
    })
}
