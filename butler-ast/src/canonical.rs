//! The one byte string that every spelling of a Butler shares, and its digest.

use crate::source::{Item, Value};
use sha2::{Digest, Sha256};
use std::cmp::Ordering;

/// `None` if the document holds a fraction, which the checker has refused by now.
pub(crate) fn canonical(document: Value, size_hint: usize) -> Option<String> {
    let mut out = String::with_capacity(size_hint);
    write(document, &mut out, &mut Vec::with_capacity(16))?;
    Some(out)
}

pub(crate) fn sha256(text: &str) -> String {
    let mut digits = vec![0; 64];
    hex::encode_to_slice(Sha256::digest(text), &mut digits).unwrap_or_default();
    String::from_utf8(digits).unwrap_or_default()
}

/// `pending` holds the sorted entries of every open map, so that a map costs no allocation.
fn write<'t>(value: Value<'t>, out: &mut String, pending: &mut Vec<(&'t str, Value<'t>)>) -> Option<()> {
    match value.item() {
        Item::Null => out.push_str("null"),
        Item::Bool(value) => out.push_str(if *value { "true" } else { "false" }),
        Item::Integer(number) => out.push_str(&number.to_string()),
        Item::Inexact(_) => return None,
        Item::Text(text) => write_text(text, out),
        Item::List(_) => {
            out.push('[');
            for (position, member) in value.children().enumerate() {
                if position > 0 {
                    out.push(',');
                }
                write(member, out, pending)?;
            }
            out.push(']');
        }
        Item::Map(_) => {
            let first = pending.len();
            pending.extend(value.entries().filter(|(_, member)| !member.is_null()));
            pending[first..].sort_unstable_by(|a, b| by_utf16(a.0, b.0));
            out.push('{');
            for position in first..pending.len() {
                let (key, member) = pending[position];
                if position > first {
                    out.push(',');
                }
                write_text(key, out);
                out.push(':');
                write(member, out, pending)?;
            }
            out.push('}');
            pending.truncate(first);
        }
    }
    Some(())
}

/// JavaScript's order, which differs from Rust's only beyond ASCII.
fn by_utf16(a: &str, b: &str) -> Ordering {
    match a.bytes().zip(b.bytes()).find(|(x, y)| x != y) {
        None => a.len().cmp(&b.len()),
        Some((x, y)) if x.is_ascii() || y.is_ascii() => x.cmp(&y),
        Some(_) => a.encode_utf16().cmp(b.encode_utf16()),
    }
}

fn write_text(text: &str, out: &mut String) {
    if text.bytes().fold(false, |found, byte| found | (byte < b' ') | (byte == b'"') | (byte == b'\\')) {
        // `serde_json` escapes exactly what the format does, in the same spelling.
        out.push_str(&serde_json::Value::from(text).to_string());
    } else {
        out.push('"');
        out.push_str(text);
        out.push('"');
    }
}
