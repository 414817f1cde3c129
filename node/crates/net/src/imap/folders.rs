//! Which of an account's folders is which.

use super::utf7;
use imap_proto::{MailboxListData, NameAttribute};
use serde::{Deserialize, Serialize};
use std::{collections::HashSet, sync::LazyLock};

pub const INBOX: &str = "INBOX";

/// The names of the folders beside the inbox that a Node reads.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct SpecialFolders {
    pub sent: Option<String>,
    pub junk: Option<String>,
    pub archive: Option<String>,
}

/// What an account has, with each name as its server spells it.
pub struct FolderList {
    pub special: SpecialFolders,
    /// Gmail's All Mail, which is where archiving leaves a message.
    pub all_mail: Option<String>,
    /// The first few of all its folders, as a person would write them.
    pub some_names: Vec<String>,
}

/// What mail programs call it, the likeliest first.
const SENT_NAMES: &str = "Sent, Sent Items, Sent Messages, Sent Mail, sent-mail, Gesendet, Gesendete Elemente, \
    Gesendete Objekte, Gesendete Nachrichten, Envoyés, Éléments envoyés, Messages envoyés, Objets envoyés, \
    Enviados, Enviadas, Elementos enviados, Itens Enviados, Mensagens enviadas, Enviats, Elements enviats, \
    Posta inviata, Inviata, Inviati, Verzonden, Verzonden items, Verzonden berichten, Skickat, Skickade, \
    Skickade objekt, Sendt, Sendt post, Sendte elementer, Lähetetyt, Wysłane, Elementy wysłane, Odeslané, \
    Odeslaná pošta, Odoslané, Odoslaná pošta, Elküldött, Elküldött elemek, Elküldött üzenetek, Trimise, \
    Elemente trimise, Poslano, Poslato, Poslane stavke, Saadetud, Nosūtītie, Išsiųsti, Gönderilmiş Öğeler, \
    Gönderilenler, Gönderilmiş, Απεσταλμένα, Отправленные, Надіслані, \
    Відправлені, Изпратени, פריטים שנשלחו, العناصر المرسلة, \
    Item Terkirim, Terkirim, Đã gửi, Mục đã gửi, รายการที่ส่ง, 送信済み, \
    送信済みアイテム, 送信済みトレイ, 已发送, 已发送邮件, 已傳送, 寄件備份, \
    보낸 편지함, 보낸편지함, 보낸메일함";
const JUNK_NAMES: &str = "Junk, Spam, Junk Email, Junk E-mail, Junk Mail, Junk-E-Mail, Bulk Mail, Spamverdacht, \
    Courrier indésirable, Indésirables, Correo no deseado, Lixo Eletrônico, Lixo Eletrónico, Posta indesiderata, \
    Ongewenste e-mail, Skräppost, Uønsket mail, Søppelpost, Roskaposti, Wiadomości-śmieci, Nevyžádaná pošta, \
    Nevyžiadaná pošta, Levélszemét, Gereksiz E-posta, Ανεπιθύμητη αλληλογραφία, Спам, \
    Нежелательная почта, 迷惑メール, 垃圾邮件, 垃圾郵件, 정크 메일";
const ARCHIVE_NAMES: &str = "Archive, Archives, Archiv, Archivo, Archivados, Arquivo, Arquivo Morto, Archivio, \
    Archief, Arkiv, Arkisto, Archiwum, Archív, Archívum, Arhivă, Arhiva, Arşiv, Αρχειοθέτηση, \
    Архив, Архів, アーカイブ, 存档, 归档, 封存, 보관";

/// Whether a server's name for a folder is the one that a person wrote, plainly or in UTF-7.
pub fn is_called(spelling: &str, written: &str) -> bool {
    spelling.eq_ignore_ascii_case(written) || utf7::decode(spelling).to_lowercase() == written.to_lowercase()
}

/// For a name in lower case, which may be in UTF-7 as a Maildir has it.
pub fn is_a_name_for_sent(name: &str) -> bool {
    static SPELLINGS: LazyLock<HashSet<String>> = LazyLock::new(|| {
        SENT_NAMES.split(", ").flat_map(|usual| [usual.to_lowercase(), utf7::encode(usual).to_lowercase()]).collect()
    });
    SPELLINGS.contains(name)
}

/// The best candidate so far for one of the special folders.
pub(super) struct FolderSearch<'a> {
    mark: NameAttribute<'static>,
    usual_names: &'static str,
    /// The name that an administrator gave.
    named: Option<&'a str>,
    best: Option<(Rank, String)>,
}

/// The best comes first. A number is a place among the usual names.
#[derive(PartialEq, PartialOrd)]
enum Rank {
    Named,
    Marked(usize),
    Usual(usize),
}

impl<'a> FolderSearch<'a> {
    /// For Sent, Junk, Archive and All Mail.
    pub(super) fn for_each_folder(named: &'a SpecialFolders) -> [Self; 4] {
        let search = |(mark, usual_names, named)| Self { mark, usual_names, named, best: None };
        let kinds = [
            (NameAttribute::Sent, SENT_NAMES, named.sent.as_deref()),
            (NameAttribute::Junk, JUNK_NAMES, named.junk.as_deref()),
            (NameAttribute::Archive, ARCHIVE_NAMES, named.archive.as_deref()),
            (NameAttribute::All, "", None),
        ];
        kinds.map(search)
    }

    pub(super) fn consider(&mut self, folder: &MailboxListData) {
        let name = unescaped(&folder.name);
        if let Some(rank) = self.rank(folder, &name)
            && self.best.as_ref().is_none_or(|(best, _)| rank < *best)
        {
            self.best = Some((rank, name));
        }
    }

    /// The mark is RFC 6154's. A usual name counts only at the top or just inside the inbox, and so not in a shared
    /// account.
    fn rank(&self, folder: &MailboxListData, name: &str) -> Option<Rank> {
        if folder.name_attributes.contains(&NameAttribute::NoSelect) || name.eq_ignore_ascii_case(INBOX) {
            return None;
        }
        let parts = folder.delimiter.as_deref().map(unescaped).and_then(|delimiter| name.split_once(&delimiter));
        let own = parts.filter(|(parent, _)| parent.eq_ignore_ascii_case(INBOX)).map_or(name, |(_, own)| own);
        let plain = utf7::decode(own).to_lowercase();
        let place = self.usual_names.split_terminator(", ").position(|usual| usual.to_lowercase() == plain);
        if self.named.is_some_and(|named| is_called(name, named)) {
            Some(Rank::Named)
        } else if folder.name_attributes.contains(&self.mark) {
            Some(Rank::Marked(place.unwrap_or(usize::MAX)))
        } else {
            place.map(Rank::Usual)
        }
    }

    pub(super) fn found(self) -> Option<String> {
        self.best.map(|(_, name)| name)
    }
}

/// The parser leaves a quoted string's backslashes in.
pub(super) fn unescaped(text: &str) -> String {
    Vec::from_iter(text.split("\\\\").map(|piece| piece.replace("\\\"", "\""))).join("\\")
}
