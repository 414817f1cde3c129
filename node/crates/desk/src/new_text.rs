//! A message's new text, told from its history with the help of what its case holds.

use budgets::{EMAIL_HISTORY_MAX_MESSAGE_BYTES, EMAIL_HISTORY_MESSAGES, EMAIL_HISTORY_TEXT_BYTES};
use mailda_base::error::Result;
use mailda_cases::{events, mail::messages::Message};
use mailda_mime::{
    new_text::{self, Context},
    reading::Mail,
};
use mailda_outbound::sends::Sealed;
use mailda_store::Tx;
use runtime_ids::CaseId;

/// `mail` and `text` have been read from `message`, which is in the conversation of `case`.
pub fn of(tx: &Tx, case: CaseId, message: &Message, mail: &Mail, text: &str) -> Result<String> {
    let may_repeat = !mail.ancestors.is_empty() && text.trim().contains('\n');
    let earlier = if may_repeat { tx.off_the_meter(|| earlier_texts(tx, case, message))? } else { Vec::new() };
    let mut context = Context::of(mail);
    context.recipients.extend(&message.delivered_to);
    Ok(new_text::of(text, &context, &earlier))
}

fn earlier_texts(tx: &Tx, case: CaseId, message: &Message) -> Result<Vec<String>> {
    let sql = format!(
        "SELECT e.about_id FROM events e LEFT JOIN sends s ON s.id = e.about_id WHERE {}
         AND (e.kind IN ('received', 'copy_filed') OR (e.kind = 'send_sealed' AND s.attempts > 0))
         ORDER BY e.seq DESC LIMIT $3",
        events::IS_BEFORE
    );
    let mut texts = Vec::new();
    for id in tx.rows::<String>(&sql, &[&case, &message.id, &EMAIL_HISTORY_MESSAGES.value()])? {
        match text_of(tx, &id) {
            Err(error) if error.is_damage() => {}
            text => texts.extend(text?),
        }
    }
    Ok(texts)
}

fn text_of(tx: &Tx, id: &str) -> Result<Option<String>> {
    let length = EMAIL_HISTORY_TEXT_BYTES.size();
    if let Some(Sealed { draft, .. }) = Sealed::find(tx, id)? {
        let mut text = draft.options.0.around(draft.plain_text(tx)?, None);
        text.truncate(text.floor_char_boundary(length));
        return Ok(Some(text));
    }
    let message = Message::find(tx, id)?.filter(|message| message.bytes <= EMAIL_HISTORY_MAX_MESSAGE_BYTES.value());
    message.map(|message| message.read(tx, |_, _, parts| parts.text(length).0)).transpose()
}
