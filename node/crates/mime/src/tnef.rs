//! Opens Outlook's `winmail.dat` (MS-OXTNEF): a run of attributes, some of which hold a list of MAPI properties.

use crate::{
    body::{Body, Format},
    charsets, headers,
};
use budgets::{EMAIL_MAX_COMPRESSED_RTF_BYTES, EMAIL_MAX_MIME_PARTS};

const SIGNATURE: u32 = 0x223e_9f78;
const DAMAGED: &str = "its winmail.dat is damaged";

mod attribute {
    pub(crate) const BODY: u16 = 0x800c;
    pub(crate) const FILE_DATA: u16 = 0x800f;
    pub(crate) const FILE_TITLE: u16 = 0x8010;
    pub(crate) const FILE_START: u16 = 0x9002;
    pub(crate) const MESSAGE_PROPERTIES: u16 = 0x9003;
    pub(crate) const FILE_PROPERTIES: u16 = 0x9005;
    pub(crate) const CODE_PAGE: u16 = 0x9007;
}

mod property {
    pub(crate) const BODY: u16 = 0x1000;
    pub(crate) const COMPRESSED_RTF: u16 = 0x1009;
    pub(crate) const HTML: u16 = 0x1013;
    pub(crate) const DISPLAY_NAME: u16 = 0x3001;
    pub(crate) const FILE_DATA: u16 = 0x3701;
    pub(crate) const LONG_FILE_NAME: u16 = 0x3707;
    pub(super) const MEDIA_TYPE: u16 = 0x370e;
    pub(crate) const HTML_CODE_PAGE: u16 = 0x3fde;
    pub(crate) const FIRST_NAMED: u16 = 0x8000;
}

mod kind {
    pub(crate) const OBJECT: u16 = 0x000d;
    pub(crate) const STRING: u16 = 0x001e;
    pub(crate) const UNICODE: u16 = 0x001f;
    pub(crate) const BINARY: u16 = 0x0102;
    pub(crate) const MANY: u16 = 0x1000;
}

const GUID_BYTES: usize = 16;

pub(crate) struct Winmail {
    pub(crate) body: Option<Body<'static>>,
    pub(crate) files: Vec<File>,
    pub(crate) fault: Option<String>,
}

pub(crate) struct File {
    pub name: Option<String>,
    pub media_type: String,
    pub content: Vec<u8>,
}

/// What comes before any damage is kept.
pub(crate) fn open(bytes: &[u8]) -> Winmail {
    let mut found = Found::default();
    let mut fault = found.read(Reader(bytes)).is_none().then(|| DAMAGED.into());
    let body = found.body().unwrap_or_else(|unread| {
        fault = Some(unread);
        None
    });
    Winmail { body, files: found.files.iter().filter_map(|file| found.file(file)).collect(), fault }
}

#[derive(Clone, Copy)]
struct Value<'a> {
    kind: u16,
    bytes: &'a [u8],
}

#[derive(Default)]
struct FoundFile<'a> {
    title: Option<Value<'a>>,
    long_name: Option<Value<'a>>,
    media_type: Option<Value<'a>>,
    content: Option<&'a [u8]>,
}

#[derive(Default)]
struct Found<'a> {
    code_page: Option<u32>,
    html_code_page: Option<u32>,
    plain: Option<Value<'a>>,
    html: Option<Value<'a>>,
    compressed_rtf: Option<&'a [u8]>,
    files: Vec<FoundFile<'a>>,
}

impl<'a> Found<'a> {
    fn read(&mut self, mut stream: Reader<'a>) -> Option<()> {
        stream.long().filter(|signature| *signature == SIGNATURE)?;
        let _key = stream.short()?;
        // One file past the limit shows that there are too many. Some gateways add a line end.
        while !stream.0.trim_ascii_start().is_empty() && self.files.len() <= EMAIL_MAX_MIME_PARTS.size() {
            let _level = stream.take(1)?;
            let id = stream.short()?;
            let _type = stream.short()?;
            let length = stream.long()?;
            let bytes = stream.take(length as usize)?;
            let _checksum = stream.short()?;
            let text = Some(Value { kind: kind::STRING, bytes });
            match id {
                attribute::CODE_PAGE => self.code_page = Reader(bytes).long(),
                attribute::BODY => self.plain = text,
                attribute::MESSAGE_PROPERTIES => Reader(bytes).properties(|id, value| self.note(id, value))?,
                attribute::FILE_START => self.files.push(FoundFile::default()),
                attribute::FILE_TITLE => self.files.last_mut()?.title = text,
                attribute::FILE_DATA => self.files.last_mut()?.content = Some(bytes),
                attribute::FILE_PROPERTIES => {
                    let file = self.files.last_mut()?;
                    Reader(bytes).properties(|id, value| file.note(id, value))?;
                }
                _ => {}
            }
        }
        Some(())
    }

    fn note(&mut self, id: u16, value: Value<'a>) {
        match id {
            property::BODY => self.plain = Some(value),
            property::HTML => self.html = Some(value),
            property::COMPRESSED_RTF => self.compressed_rtf = Some(value.bytes),
            property::HTML_CODE_PAGE => self.html_code_page = Reader(value.bytes).long(),
            _ => {}
        }
    }

    /// Its bytes without the NUL that ends them, and their label.
    fn labelled(&self, Value { kind, bytes }: Value<'a>) -> (&'a [u8], Option<String>) {
        let code_page = match kind {
            kind::UNICODE => return (bytes.strip_suffix(&[0, 0]).unwrap_or(bytes), Some("utf-16le".into())),
            kind::BINARY => self.html_code_page,
            _ => self.code_page,
        };
        (bytes.strip_suffix(&[0]).unwrap_or(bytes), code_page.map(charsets::of_code_page))
    }

    fn text(&self, value: Option<Value<'a>>) -> Option<String> {
        let (bytes, label) = self.labelled(value?);
        Some(charsets::decode(bytes, label.as_deref()).into_owned()).filter(|text| !text.trim().is_empty())
    }

    fn body(&self) -> Result<Option<Body<'static>>, String> {
        let body = |bytes: Vec<u8>, format, label| Some(Body { content: bytes.into(), format, label });
        Ok(if let Some(text) = self.text(self.plain) {
            body(text.into(), Format::Plain, Some("utf-8".into()))
        } else if let Some((bytes, label)) = self.html.map(|html| self.labelled(html)) {
            body(bytes.into(), Format::Html, label)
        } else {
            self.compressed_rtf.map(decompressed).transpose()?.and_then(|rtf| body(rtf, Format::Rtf, None))
        })
    }

    fn file(&self, found: &FoundFile<'a>) -> Option<File> {
        let line = |value| self.text(value).map(|text| headers::one_line(&text));
        let is_a_type = |text: &String| text.contains('/') && text.bytes().all(|byte| byte.is_ascii_graphic());
        let media_type = line(found.media_type).filter(is_a_type).map(|text| text.to_lowercase());
        Some(File {
            name: line(found.long_name).or_else(|| line(found.title)),
            media_type: media_type.unwrap_or_else(|| "application/octet-stream".into()),
            content: found.content?.into(),
        })
    }
}

impl<'a> FoundFile<'a> {
    fn note(&mut self, id: u16, value: Value<'a>) {
        match id {
            property::LONG_FILE_NAME => self.long_name = Some(value),
            property::DISPLAY_NAME => self.title = self.title.or(Some(value)),
            property::MEDIA_TYPE => self.media_type = Some(value),
            property::FILE_DATA if value.kind == kind::OBJECT => self.content = value.bytes.get(GUID_BYTES..),
            property::FILE_DATA => self.content = Some(value.bytes),
            _ => {}
        }
    }
}

/// The library trusts the sizes in the header, so they are checked first.
fn decompressed(bytes: &[u8]) -> Result<Vec<u8>, String> {
    /// A reference of two bytes stands for at most seventeen.
    const MAX_EXPANSION: usize = 9;
    if bytes.len() > EMAIL_MAX_COMPRESSED_RTF_BYTES.size() {
        return Err(format!("its text is RTF past {EMAIL_MAX_COMPRESSED_RTF_BYTES}, which was not read"));
    }
    let mut header = Reader(bytes);
    let (Some(length), Some(size), Some(method), Some(_crc)) =
        (header.long(), header.long(), header.take(4), header.long())
    else {
        return Err(DAMAGED.into());
    };
    if method == b"MELA" {
        return Ok(header.0[..header.0.len().min(size as usize)].into());
    }
    let unpadded = bytes
        .get(..length as usize + size_of::<u32>())
        .filter(|unpadded| unpadded.len() >= bytes.len() - header.0.len());
    let rtf = unpadded
        .filter(|_| size as usize <= bytes.len() * MAX_EXPANSION)
        .and_then(|unpadded| compressed_rtf::decompress_rtf(unpadded).ok())
        .ok_or(DAMAGED)?;
    // It gives each byte as the character of that number.
    Ok(rtf.chars().map(|byte| byte as u8).collect())
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        self.0.split_off(..length)
    }

    fn short(&mut self) -> Option<u16> {
        self.take(2)?.try_into().ok().map(u16::from_le_bytes)
    }

    fn long(&mut self) -> Option<u32> {
        self.take(4)?.try_into().ok().map(u32::from_le_bytes)
    }

    /// A length, that many bytes, and padding to a multiple of four.
    fn counted(&mut self) -> Option<&'a [u8]> {
        let length = self.long()? as usize;
        let bytes = self.take(length)?;
        self.take((length.next_multiple_of(4) - length).min(self.0.len()))?;
        Some(bytes)
    }

    fn properties(mut self, mut note: impl FnMut(u16, Value<'a>)) -> Option<()> {
        for _ in 0..self.long()? {
            let flagged_kind = self.short()?;
            let id = self.short()?;
            if id >= property::FIRST_NAMED {
                self.take(GUID_BYTES)?;
                let is_numbered = self.long()? == 0;
                let _name = if is_numbered { self.take(4) } else { self.counted() }?;
            }
            let kind = flagged_kind & !kind::MANY;
            let is_counted = matches!(kind, kind::OBJECT | kind::STRING | kind::UNICODE | kind::BINARY);
            for _ in 0..if is_counted || kind != flagged_kind { self.long()? } else { 1 } {
                let bytes = if is_counted { self.counted() } else { self.take(fixed_size(kind)?) }?;
                note(id, Value { kind, bytes });
            }
        }
        Some(())
    }
}

fn fixed_size(kind: u16) -> Option<usize> {
    match kind {
        // Null, small integers, a float, an error and a boolean.
        0x01..=0x04 | 0x0a | 0x0b => Some(4),
        // A double, money, a large integer and two kinds of time.
        0x05..=0x07 | 0x14 | 0x40 => Some(8),
        0x48 => Some(GUID_BYTES),
        _ => None,
    }
}
