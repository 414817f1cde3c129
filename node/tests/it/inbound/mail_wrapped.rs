//! Mail inside S/MIME or `winmail.dat`. OpenSSL made the messages in `mail/wrapped`.

use crate::{
    inbound::mail::{corpus, read},
    support::*,
};
use base64::{Engine, engine::general_purpose::STANDARD};
use mailda::contract::{request::MessageExport, response::MessageDetail};
use proptest::prelude::*;
use serde_json::json;

fn names(shown: &MessageDetail) -> Vec<&str> {
    shown.attachments.iter().map(|file| file.filename.as_deref().unwrap()).collect()
}

fn last_file(office: &Office, shown: &MessageDetail) -> Vec<u8> {
    let request = json!({"id": shown.message.id, "attachment": shown.attachments.len()});
    STANDARD.decode(office.call::<MessageExport>(request).content_base64).unwrap()
}

#[test]
fn signed_mail_is_shown_with_its_files_and_not_called_verified() {
    let office = Office::new();
    for (file, files) in
        [("signed-streamed", &["smime.p7m", "deed.pdf"][..]), ("signed-twice", &["smime.p7m", "smime.p7m", "deed.pdf"])]
    {
        let shown = read(&office, corpus(&format!("wrapped/{file}.eml")));
        assert_eq!((&*shown.text, &*names(&shown), &shown.parse_error), ("Signed words\n", files, &None));
        assert!(shown.notes.iter().any(|note| note.contains("not checked")));
        assert_eq!(last_file(&office, &shown), b"%PDF");
    }
}

#[test]
fn what_cannot_be_read_says_so() {
    let office = Office::new();
    for (message, fault) in [
        (corpus("wrapped/encrypted.eml"), "encrypted"),
        (
            "Content-Type: multipart/encrypted; boundary=b\n\n--b\nContent-Type: application/pgp-encrypted\n\n--b--"
                .into(),
            "encrypted",
        ),
        ("Subject: a\n\n-----BEGIN PGP MESSAGE-----\n".into(), "encrypted"),
        ("Content-Type: application/pkcs7-mime\n\nx".into(), "damaged"),
        ("Content-Type: application/ms-tnef\n\nx".into(), "damaged"),
        (with_winmail("", &body(BINARY, RTF, b"\x0c\0\0\0")), "damaged"),
        (with_winmail("", &body(BINARY, RTF, b"\x0c\0\0\0\xff\xff\xff\xffLZFu\0\0\0\0")), "damaged"),
    ] {
        assert!(read(&office, message).parse_error.unwrap().contains(fault));
    }
}

const UNICODE: u16 = 0x1f;
const BINARY: u16 = 0x102;
const RTF: u16 = 0x1009;

fn attribute(level: u8, id: u32, bytes: &[u8]) -> Vec<u8> {
    let checksum = bytes.iter().fold(0_u16, |sum, byte| sum.wrapping_add((*byte).into()));
    [&[level][..], &id.to_le_bytes(), &(bytes.len() as u32).to_le_bytes(), bytes, &checksum.to_le_bytes()].concat()
}

/// A list that holds a named boolean, a time and this one.
fn properties(kind: u16, id: u16, bytes: &[u8]) -> Vec<u8> {
    let others =
        [&b"\x03\0\0\0\x0b\0\x01\x80"[..], &[7; 16], b"\x01\0\0\0\x02\0\0\0a\0\0\0\x01\0\0\0\x40\0\x39\0", &[7; 8]]
            .concat();
    let (length, padding) =
        ((bytes.len() as u32).to_le_bytes(), vec![0; bytes.len().next_multiple_of(4) - bytes.len()]);
    [&*others, &kind.to_le_bytes(), &id.to_le_bytes(), &[1, 0, 0, 0], &length, bytes, &padding].concat()
}

fn body(kind: u16, id: u16, bytes: &[u8]) -> Vec<u8> {
    attribute(1, 0x6_9003, &properties(kind, id, bytes))
}

fn rtf_body(rtf: &str) -> Vec<u8> {
    body(BINARY, RTF, &compressed_rtf::compress_rtf(rtf).unwrap())
}

fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().chain([0]).flat_map(u16::to_le_bytes).collect()
}

fn files() -> Vec<u8> {
    let file = |title: &[u8]| {
        [attribute(2, 0x6_9002, &[0; 14]), attribute(2, 0x1_8010, title), attribute(2, 0x6_800f, b"%PDF")].concat()
    };
    [
        file(b"\xf8\xea\xe0\xf4.pdf\0"),
        file(b"LONGNA~1.PDF\0"),
        attribute(2, 0x6_9005, &properties(UNICODE, 0x3707, &utf16("Long näme.pdf"))),
    ]
    .concat()
}

fn with_winmail(plain: &str, attributes: &[u8]) -> Vec<u8> {
    let packed = STANDARD
        .encode([b"\x78\x9f\x3e\x22\x01\0", &*attribute(1, 0x6_9007, &1251_u64.to_le_bytes()), attributes].concat());
    format!(
        "Content-Type: multipart/mixed; boundary=b\n\n--b\n\n{plain}\n--b\n\
         Content-Type: application/octet-stream; name=WINMAIL.DAT\n\
         Content-Transfer-Encoding: base64\n\n{packed}\n--b\nContent-Type: image/png; name=after.png\n\nx\n--b--"
    )
    .into()
}

#[test]
fn the_files_in_winmail_come_after_all_others_and_its_body_is_not_repeated() {
    let office = Office::new();
    let shown = read(&office, with_winmail("Hello", &[rtf_body(r"{\rtf1 Hello}"), files()].concat()));
    assert_eq!(names(&shown), ["WINMAIL.DAT", "after.png", "шкаф.pdf", "Long näme.pdf"]);
    assert_eq!((&*shown.text, &*last_file(&office, &shown), shown.parse_error), ("Hello", &b"%PDF"[..], None));
}

#[test]
fn the_body_in_winmail_may_be_plain_html_or_rtf() {
    let office = Office::new();
    let wrapped_html = concat!(
        r"{\rtf1\ansi\fromhtml1{\fonttbl{\f0 Arial;}}{\*\htmltag64 <p>}",
        r"\htmlrtf {\b no\htmlrtf0 T\'fcr {\*\htmltag84 &lt;}\htmlrtf <\htmlrtf0  5",
        r"\htmlrtf\par}\htmlrtf0{\*\htmltag72 </p>}}"
    );
    for (attributes, text) in [
        (body(UNICODE, 0x1000, &utf16("Tür")), "Tür"),
        (body(BINARY, 0x1013, b"<meta charset=koi8-r><p>\xc4\xc1</p>"), "да\n"),
        (body(BINARY, RTF, b"\x16\0\0\0\xff\0\0\0MELA\0\0\0\0{\\rtf1 Hi}"), "Hi"),
        (rtf_body(wrapped_html), "Tür < 5\n"),
        (
            rtf_body(
                r"{\rtf1\ansicpg1251{\*\generator x;}\'e4\'e0 {\strike six} two\par\u8364?\uc0\u-10179\u-8704 \{}",
            ),
            "да ~~six~~ two\n€😀{",
        ),
        (rtf_body(r"{\rtf1{\fonttbl{\f0\fcharset0 A;}{\f1\fcharset128 B;}}\f1\'8c\'a9\f0\'fc}"), "見ü"),
    ] {
        let shown = read(&office, with_winmail("", &attributes));
        assert_eq!((&*shown.text, shown.parse_error), (text, None));
    }
}

#[test]
fn any_damage_inside_a_wrapping_leaves_the_wrapping_to_download() {
    let office = Office::new();
    let signed = last_file(&office, &read(&office, corpus("more/01-smime-opaque.eml")));
    let winmail = [body(BINARY, RTF, b"\x20\0\0\0\x14\0\0\0MELA\0\0\0\0{\\rtf1\\u-1?\\bin1 x}}"), files()].concat();
    proptest!(seeded(200), |(edits in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..4))| {
        let [signed, winmail] = [&signed, &winmail].map(|whole| {
            let mut bytes = whole.clone();
            edits.iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = *byte);
            bytes
        });
        let signed = [b"Content-Type: application/pkcs7-mime; name=smime.p7m\n\n", &*signed].concat();
        for (message, name) in [(signed, "smime.p7m"), (with_winmail("", &winmail), "WINMAIL.DAT")] {
            prop_assert_eq!(read(&office, message).attachments.remove(0).filename, Some(name.into()));
        }
    });
}
