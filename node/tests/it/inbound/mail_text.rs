//! The words of a message: character sets, flowed text, HTML and file names.

use crate::{inbound::mail::read, support::*};
use mailda::contract::request::MessageShow;
use serde_json::json;

#[test]
fn bytes_are_read_by_their_label_or_else_as_they_look() {
    let office = Office::new();
    let russian = b"\xcd\xf3\xe6\xe5\xed \xf8\xea\xe0\xf4 \xe4\xeb\xff \xea\xf3\xf5\xed\xe8";
    for (label, bytes, text) in [
        ("; charset=MS949", &b"\xb9\xdd\xc7\xb0"[..], "반품"),
        ("; charset=cp950", b"\xa4\xa4\xa4\xe5", "中文"),
        ("; charset=ibm850", b"T\x81r", "Tür"),
        ("; charset=utf-7", b"Gr+APwA3w 1 +- 1 +IKw.", "Grüß 1 + 1 €."),
        ("; charset=us-ascii", "Tür".as_bytes(), "Tür"),
        ("; charset=unknown-8bit", russian, "Нужен шкаф для кухни"),
        ("", russian, "Нужен шкаф для кухни"),
        ("", b"\x1b$B8+@Q\x1b(B", "見積"),
        ("", b"Un caf\xe9", "Un café"),
    ] {
        assert_eq!(read(&office, [b"Content-Type: text/plain", label.as_bytes(), b"\n\n", bytes].concat()).text, text);
    }
    for (label, meta, text) in [
        ("", "<meta charset='koi8-r'>", "да\n"),
        ("; charset=us-ascii", "<META content='text/html;Charset = KOI8-R'>", "да\n"),
        ("; charset=latin1", "<meta charset=koi8-r>", "ÄÁ\n"),
    ] {
        let message = [format!("Content-Type: text/html{label}\n\n{meta}").as_bytes(), b"\xc4\xc1"].concat();
        assert_eq!(read(&office, message).text, text);
    }
}

#[test]
fn a_raw_header_is_read_like_the_body_unless_it_cannot_be() {
    let office = Office::new();
    for (label, bytes, text) in [
        ("koi8-r", &b"\xc4\xc1"[..], "да"),
        ("shift_jis", b"\x95\x5c", "表"),
        ("utf-8", b"R\xfcckgabe", "Rückgabe"),
        ("koi8-r", "Tür".as_bytes(), "Tür"),
        ("koi8-r", b"=?ms949*ko?B?ud3HsA==?=", "반품"),
    ] {
        let parts = format!(
            "\" <a@example.org>\nContent-Type: multipart/mixed; boundary=b\n\n--b\n\
             Content-Type: text/plain; charset={label}\n\nHi\n--b\n"
        );
        let file = b"Content-Type: application/pdf; name=\"";
        let shown = read(
            &office,
            [b"Subject: ", bytes, b"\nFrom: \"", bytes, parts.as_bytes(), file, bytes, b"\"\n\nx\n--b--"].concat(),
        );
        assert_eq!(
            json!([shown.message.subject, shown.from_name, shown.attachments[0].filename]),
            json!([text, text, text])
        );
    }
}

#[test]
fn a_file_name_is_joined_before_it_is_decoded() {
    let office = Office::new();
    for (parameters, name) in [
        ("filename*1*=%A9%90%CF.pdf;\n FILENAME*0*=cp932''%8C", "見積.pdf"),
        ("filename=plain.pdf; filename*=UTF-8'de'B%C3%BCro's.pdf", "Büro's.pdf"),
        ("filename*0=\"a; 100%41 \\\"b\"; filename*1=\".pdf\"", "a; 100%41 \"b.pdf"),
        ("filename*0=\"=?utf-8?Q?B=C3\"; filename*1=\"=BCro.pdf?=\"", "Büro.pdf"),
        ("filename=\"=?utf-8?Q?B=C3?=\n =?utf-8?Q?=BCro.pdf?=\"", "Büro.pdf"),
    ] {
        let shown = read(&office, format!("Content-Disposition: attachment; {parameters}\n\nx"));
        assert_eq!(shown.attachments[0].filename.as_deref(), Some(name));
    }
}

#[test]
fn flowed_lines_are_joined_within_one_depth_of_quoting() {
    let office = Office::new();
    for (parameters, body, text) in [
        ("DelSp=Yes", "AB12 \r\n34 and  \r\nmore\r\n", "AB1234 and more\n"),
        ("delsp=no", ">> a \n>> b \n> c\n From d \n-- \nMira", ">> a b \n> c\nFrom d \n-- \nMira"),
        ("delsp=yes\nContent-Transfer-Encoding: quoted-printable", "AB=20\n12\n", "AB12\n"),
    ] {
        assert_eq!(
            read(&office, format!("Content-Type: text/plain; format=Flowed; {parameters}\n\n{body}")).text,
            text
        );
    }
}

#[test]
fn a_named_inline_text_is_the_body_unless_one_comes_before_it_and_stays_a_file() {
    let office = Office::new();
    let (named, plain) = ("Content-Disposition: inline; filename=a.txt\n\nNamed", "\nPlain");
    for (first, second, text) in [(named, plain, "Named\nPlain"), (plain, named, "Plain"), ("\n", named, "\nNamed")] {
        let shown =
            read(&office, format!("Content-Type: multipart/mixed; boundary=b\n\n--b\n{first}\n--b\n{second}\n--b--"));
        assert_eq!((&*shown.text, shown.attachments.len()), (text, 1));
    }
}

#[test]
fn html_keeps_its_meaning() {
    let office = Office::new();
    for (html, text) in [
        ("Please cancel<div>order <b>12</b></div>", "Please cancel\norder 12"),
        (
            "<a HREF='https://example.org/?a&amp;b'>here</a> <a href=https://a.example>https://a.example</a>",
            "here (https://example.org/?a&b) https://a.example",
        ),
        ("1 < 2, <3 and x<=4 &euro;<br>a&nbsp;b", "1 < 2, <3 and x<=4 €\na b"),
        ("<title>T</title><style>p>a{}</style><script>a<b</script><!-- <p>c --><p title='a>b'>Hi", "Hi"),
        (
            "<table><tr><th>Item<th>Keep<th>Return<tr><td>Desk<td><td>x<tr><td></td><td>x</td><td></td></table>",
            "Item | Keep | Return\nDesk | | x\n| x |",
        ),
        (
            "<table><tr><td><p>a</p></td><td><p>&nbsp;</p></td><td><div>b</div><div>c</div></td></tr></table>",
            "a | | b\nc",
        ),
        ("<table><tr><td rowspan=2>a<td colspan=2>b<td>c<tr><td>d<td>e<td>f</table>", "a | b | | c\n| d | e | f"),
        (
            "<ol start=3><li><p>a<li>b<ol type=A><li>c</ol><li value=9>d<li><li>e</ol><ul><li>f</ul>",
            "3. a\n4. b\n  A. c\n9. d\n11. e\n* f",
        ),
        (
            "No.<blockquote>Cancel?<br>Really?<blockquote>Hi</blockquote></blockquote>Bye",
            "No.\n> Cancel?\n> Really?\n> > Hi\nBye",
        ),
        (
            "Send <s>six <b>big</b></s> two <span style='text-decoration: Line-Through'>oak</span><del>en</del>.",
            "Send ~~six big~~ two ~~oaken~~.",
        ),
        ("<pre>a  b\n c</pre><img alt='A desk'>", "a  b\n c\nA desk"),
    ] {
        assert_eq!(read(&office, format!("Content-Type: text/html\n\n{html}")).text, format!("{text}\n"));
    }
}

#[test]
fn hostile_html_keeps_its_words_and_its_text_stays_in_proportion() {
    let office = Office::new();
    for unit in [
        "<blockquote>x",
        "<ol><li>x",
        "<table><tr><td colspan=999999999 rowspan=999999999>x",
        "<b><p>x</i>",
        "<a href=http://a>x",
    ] {
        let text = read(&office, format!("Content-Type: text/html\n\n{}", unit.repeat(2000))).text;
        assert!(text.matches('x').count() == 2000 && text.len() < 5 * 2000 * unit.len(), "{unit}");
    }
}

#[test]
fn an_excerpt_reads_only_the_start_and_says_so() {
    let office = Office::new();
    let padded = format!("Content-Type: text/html\n\nTür {}late", "<b></b>".repeat(100));
    for (message, most, text, is_cut) in [
        ("Subject: a\n\nTüren", 3, "Tür", true),
        ("Subject: a\n\nTür", 3, "Tür", false),
        (&padded, 10, "Tür\n", true),
        (&padded, 100, "Tür late\n", false),
    ] {
        let shown = office.call::<MessageShow>(json!({"id": read(&office, message).message.id, "maxChars": most}));
        assert_eq!((&*shown.text, shown.text_is_cut), (text, is_cut));
    }
}
