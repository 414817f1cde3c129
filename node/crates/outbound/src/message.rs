//! A send as a message, citing the earlier mail so that its reader's client keeps them together.

use crate::{files, sends::Sealed};
use mailda_base::error::Result;
use mailda_cases::{Case, events, mail::messages::Message};
use mailda_mime::{
    html::sanitized::PICTURES,
    markdown,
    outgoing_file::File,
    writing,
    writing::{Html, Letter, Thread},
};
use mailda_store::{Tx, stored};

impl Sealed {
    /// The message, which is the same at each attempt.
    pub fn bytes(&self, tx: &Tx) -> Result<Vec<u8>> {
        let draft = &self.draft;
        let options = &self.draft.options.0;
        let cited = options.cited_with_html(tx)?;
        let mut own_files = if self.author.is_user() { files::load(tx, draft.id)? } else { Vec::new() };
        let html = options.is_markdown.then(|| self.html(tx, &mut own_files, cited.html.as_deref())).transpose()?;
        let letter = Letter {
            id: &self.header_name(),
            from: &draft.from,
            from_name: options.display_name.as_deref(),
            to: &draft.recipients.0.to,
            cc: &draft.recipients.0.cc,
            subject: &draft.subject,
            body: &options.around(draft.plain_text(tx)?, cited.text.as_deref()),
            html,
            files: &Vec::from_iter(own_files.into_iter().chain(cited.files)),
            date: self.first_attempt_at.unwrap_or(tx.now),
            thread: &thread_of(tx, self)?,
            auto_submitted: (!self.author.is_user()).then_some(if draft.is_a_forward() {
                "auto-generated"
            } else {
                "auto-replied"
            }),
        };
        Ok(letter.bytes())
    }

    /// Takes the pictures that the text shows out of `files`.
    fn html(&self, tx: &Tx, files: &mut Vec<File>, cited: Option<&str>) -> Result<Html> {
        let source = self.draft.body(tx)?;
        let named = markdown::pictures(&source);
        let shown = files.extract_if(.., |file| named.contains(&file.name) && PICTURES.contains(&&*file.media_type));
        let with_id = |(number, file)| (format!("{number}.{}", self.header_id()), file);
        let pictures = Vec::from_iter((1..).zip(shown).map(with_id));
        let locate = |name: &str| match pictures.iter().find(|(_, file)| file.name == name) {
            Some((id, _)) => Some(format!("cid:{id}")),
            None => name.starts_with("https://").then(|| name.into()),
        };
        let text = self.draft.options.0.around_html(&markdown::to_html(&source, locate), cited);
        Ok(Html { text, pictures })
    }

    /// The name, the media type and the bytes of one of its files, counted from 1.
    pub fn attachment(&self, tx: &Tx, number: u32) -> Result<Option<(String, String, Vec<u8>)>> {
        let mut all = files::load(tx, self.draft.id)?.into_iter().chain(self.draft.options.0.cited(tx)?.files);
        let file = number.checked_sub(1).and_then(|index| all.nth(index as usize));
        Ok(file.map(|file| (file.name, file.media_type, file.content)))
    }
}

fn thread_of(tx: &Tx, send: &Sealed) -> Result<Thread> {
    let parent = match ticket_receipt(tx, send)? {
        None => send.draft.parent_id.map(|id| Message::get(tx, id)).transpose()?,
        receipt => receipt,
    };
    let Some(parent) = parent else {
        let mut ends = Vec::from_iter(own_mail(tx, send, "ASC")?.into_iter().chain(own_mail(tx, send, "DESC")?));
        ends.dedup();
        let last = ends.pop();
        return Ok(Thread::new(ends, last));
    };
    Ok(Thread::new(parent.ancestors.0, parent.header_id))
}

/// What the requester's own helpdesk needs a person's answer to cite.
fn ticket_receipt(tx: &Tx, send: &Sealed) -> Result<Option<Message>> {
    let is_an_answer = send.author.is_user() && events::is_an_answer(tx, send.case_id, send.id.as_str())?;
    let Some(case) = is_an_answer.then(|| Case::find(tx, send.case_id.as_str())).transpose()?.flatten() else {
        return Ok(None);
    };
    Ok(case.ticket_receipt(tx, Some(send.id.as_str()))?.filter(|receipt| receipt.header_id.is_some()))
}

/// The Message-ID of the first or the last of what staff had written to the requester before `send`.
fn own_mail(tx: &Tx, send: &Sealed, order: &str) -> Result<Option<String>> {
    let sql = format!(
        "SELECT {} FROM events e
             LEFT JOIN sends s ON s.id = e.about_id LEFT JOIN drafts d ON d.id = s.draft_id
             LEFT JOIN messages m ON m.id = e.about_id
         WHERE {} AND e.turn = 'answers'
             AND (m.header_id IS NOT NULL OR (s.mailbox_id = $3
             AND s.state IN ('queued', 'sending', 'sent', 'unknown')))
         ORDER BY e.seq {order} LIMIT 1",
        OwnMail::COLUMNS,
        events::IS_BEFORE
    );
    let found: Option<OwnMail> = tx.row(&sql, &[&send.case_id, &send.id, &send.draft.mailbox_id])?;
    let Some(OwnMail { id, token, from, copied }) = found else { return Ok(None) };
    Ok(from.map(|from| writing::header_id(&writing::header_name(&id, token.as_deref()), &from)).or(copied))
}

stored! {
    /// Either a send, or a copy of what staff sent by other means.
    struct OwnMail {
        id: String = "e.about_id",
        token: Option<String> = "s.header_token",
        from: Option<String> = "d.from_address",
        copied: Option<String> = "m.header_id",
    }
}
