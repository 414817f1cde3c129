//! The text of an RTF body, which may itself be a wrapping of HTML (MS-OXRTFEX).

use crate::{charsets, html};
use budgets::SOURCE_MAX_DEPTH;
use rtf_grimoire::tokenizer::{Token, read_token};
use std::collections::BTreeMap;

/// Groups that hold no words of the message, though no `\*` says so.
const HIDDEN_GROUPS: [&str; 10] =
    ["fonttbl", "colortbl", "stylesheet", "info", "pict", "objdata", "header", "footer", "fldinst", "listtable"];

pub(crate) fn text(mut rtf: &[u8]) -> String {
    let mut reader = Reader { group: Group { fallback_length: 1, ..Group::default() }, ..Reader::default() };
    while !rtf.is_empty() {
        match read_token(rtf) {
            Ok((rest, token)) => {
                reader.take(token);
                rtf = rest;
            }
            Err(_) => rtf = &rtf[1..],
        }
    }
    reader.write("");
    reader.set_struck(false);
    if reader.is_html { html::text(&reader.text) } else { reader.text }
}

/// What a closing brace restores.
#[derive(Clone, Copy, Default)]
struct Group {
    is_in_hidden_group: bool,
    /// In wrapped HTML: whether this is there only for readers of RTF.
    is_rtf_only: bool,
    is_struck: bool,
    font: Option<i32>,
    /// How many characters follow a `\u` for readers that do not know it.
    fallback_length: usize,
}

#[derive(Default)]
struct Reader {
    text: String,
    is_html: bool,
    is_struck: bool,
    group: Group,
    outer: Vec<Group>,
    /// Groups nested too deeply to have settings of their own.
    untracked: usize,
    follows_asterisk: bool,
    code_page: Option<u32>,
    default_font: Option<i32>,
    font_code_pages: BTreeMap<i32, u32>,
    /// A character may span several tokens, so these wait for the end of their run.
    bytes: Vec<u8>,
    units: Vec<u16>,
    to_skip: usize,
}

impl Reader {
    fn take(&mut self, token: Token) {
        let follows_asterisk = std::mem::take(&mut self.follows_asterisk);
        match token {
            Token::Text(bytes) => self.add_bytes(&bytes),
            Token::ControlWord { name, arg } if name == "'" => self.add_bytes(&[arg.unwrap_or_default() as u8]),
            Token::ControlWord { name, arg } if name == "u" => self.add_unit(arg.unwrap_or_default() as u16),
            Token::ControlWord { name, arg } => {
                self.write(character(&name));
                self.group.is_in_hidden_group |=
                    HIDDEN_GROUPS.contains(&&*name) || (follows_asterisk && name != "htmltag");
                self.apply_control_word(&name, arg);
            }
            Token::ControlSymbol('*') => self.follows_asterisk = true,
            Token::ControlSymbol(symbol @ ('\\' | '{' | '}')) => self.add_bytes(&[symbol as u8]),
            Token::ControlSymbol('~') => self.write(" "),
            Token::ControlSymbol('_') => self.write("-"),
            Token::ControlSymbol('\r' | '\n') => self.write("\n"),
            Token::StartGroup if self.outer.len() == SOURCE_MAX_DEPTH.size() => self.untracked += 1,
            Token::StartGroup => self.outer.push(self.group),
            Token::EndGroup if self.untracked > 0 => self.untracked -= 1,
            Token::EndGroup => {
                self.write("");
                (self.group, self.to_skip) = (self.outer.pop().unwrap_or(self.group), 0);
            }
            Token::Newline(_) => self.follows_asterisk = follows_asterisk,
            Token::ControlSymbol(_) | Token::ControlBin(_) => {}
        }
    }

    fn apply_control_word(&mut self, word: &str, argument: Option<i32>) {
        let is_on = argument != Some(0);
        let number = argument.and_then(|number| u32::try_from(number).ok());
        match word {
            "fromhtml" => self.is_html = is_on,
            "htmlrtf" => self.group.is_rtf_only = is_on,
            "htmltag" => (self.group.is_rtf_only, self.group.font) = (false, None),
            "pntext" | "listtext" => self.group.is_in_hidden_group |= self.is_html,
            "ansicpg" => self.code_page = number,
            "deff" => self.default_font = argument,
            "f" => self.group.font = argument,
            "fcharset" => self.font_code_pages.extend(self.group.font.zip(number.and_then(code_page_of_charset))),
            "uc" => self.group.fallback_length = number.unwrap_or(1) as usize,
            "strike" | "striked" => self.group.is_struck = is_on,
            "plain" => (self.group.is_struck, self.group.font) = (false, None),
            _ => {}
        }
    }

    fn is_shown(&self) -> bool {
        !self.group.is_in_hidden_group && !self.group.is_rtf_only
    }

    fn add_bytes(&mut self, bytes: &[u8]) {
        let skipped = self.to_skip.min(bytes.len());
        self.to_skip -= skipped;
        if self.is_shown() {
            self.bytes.extend(&bytes[skipped..]);
        }
    }

    fn add_unit(&mut self, unit: u16) {
        if !self.bytes.is_empty() {
            self.write("");
        }
        self.to_skip = self.group.fallback_length;
        if self.is_shown() {
            self.units.push(unit);
        }
    }

    /// Writes what was waiting, and then `text`.
    fn write(&mut self, text: &str) {
        if !self.units.is_empty() || !self.bytes.is_empty() {
            self.set_struck(self.group.is_struck);
            let font = self.group.font.or(self.default_font).and_then(|font| self.font_code_pages.get(&font).copied());
            let label = charsets::of_code_page(font.or(self.code_page).unwrap_or(ANSI));
            self.text += &String::from_utf16_lossy(&std::mem::take(&mut self.units));
            self.text += &charsets::decode(&std::mem::take(&mut self.bytes), Some(&label));
        }
        if !text.is_empty() && self.is_shown() {
            self.set_struck(self.group.is_struck && text != "\n");
            self.text += text;
        }
    }

    fn set_struck(&mut self, is_struck: bool) {
        if std::mem::replace(&mut self.is_struck, is_struck) != is_struck && !self.is_html {
            self.text += html::STRIKE_MARK;
        }
    }
}

fn character(word: &str) -> &'static str {
    match word {
        "par" | "line" | "row" | "sect" | "page" => "\n",
        "tab" => "\t",
        "cell" => " | ",
        "emspace" | "enspace" => " ",
        "emdash" => "—",
        "endash" => "–",
        "bullet" => "•",
        "lquote" => "‘",
        "rquote" => "’",
        "ldblquote" => "“",
        "rdblquote" => "”",
        _ => "",
    }
}

/// The code page of a document that names none.
const ANSI: u32 = 1252;

/// A font's `\fcharset`. Any other uses the document's code page.
fn code_page_of_charset(charset: u32) -> Option<u32> {
    Some(match charset {
        0 => ANSI,
        77 => 10000,
        128 => 932,
        129 => 949,
        134 => 936,
        136 => 950,
        161 => 1253,
        162 => 1254,
        163 => 1258,
        177 => 1255,
        178 => 1256,
        186 => 1257,
        204 => 1251,
        222 => 874,
        238 => 1250,
        _ => return None,
    })
}
