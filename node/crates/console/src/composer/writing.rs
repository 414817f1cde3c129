//! What a form for writing shows: a draft from the Node, or else what a new one would begin with.

use crate::visit::{MAX_LIMIT, Visit};
use contract::{
    DraftKind,
    request::{DraftList, DraftSave},
    response::{Attachment, Draft},
};
use mailda_base::error::Result;
use mailda_language::markdown::from_text;
use runtime_ids::{CaseId, DraftId, SendId};

pub(super) struct Writing {
    pub(super) id: DraftId,
    /// As the form would post it if nothing were typed.
    pub(super) draft: DraftSave,
    pub(super) attachments: Vec<Attachment>,
    pub(super) is_saved: bool,
    /// The [`heading`] that a new draft would have.
    pub(super) usual_heading: String,
}

/// The recipients and the subject, as one text to compare.
pub(super) fn heading(draft: &DraftSave) -> String {
    let recipients = [&draft.to, &draft.cc, &draft.bcc].map(|addresses| addresses.join(","));
    format!("{}|{}", recipients.join("|"), draft.subject.as_deref().unwrap_or_default())
}

impl Writing {
    /// It has its id from the start, so that posting one page twice makes one draft and one send.
    pub(super) fn blank(kind: DraftKind, case: Option<CaseId>) -> Self {
        let markdown = kind != DraftKind::Note;
        let draft = request!(DraftSave::new(), kind: Some(kind), case_id: case, revision: Some(1), markdown: markdown);
        Self { id: DraftId::mint(), draft, attachments: Vec::new(), is_saved: false, usual_heading: String::new() }
    }

    pub(super) fn or_saved(self, saved: Option<Draft>) -> Self {
        let usual_heading = heading(&self.draft);
        let Some(saved) = saved else { return Self { usual_heading, ..self } };
        // A message that was begun on the command line may be plain text.
        let is_converted = self.draft.markdown && !saved.markdown;
        let draft = request!(
            self.draft,
            parent_id: saved.parent_id,
            from: saved.from,
            to: saved.to,
            cc: saved.cc,
            bcc: saved.bcc,
            subject: saved.subject,
            body: if is_converted { from_text(&saved.body) } else { saved.body },
            markdown: saved.markdown || is_converted,
            quote: saved.quote,
            no_signature: saved.no_signature,
            answers: saved.answers,
            template: saved.template,
            revision: Some(saved.revision.saturating_add(1)),
        );
        Self { id: saved.id, draft, attachments: saved.attachments, is_saved: true, usual_heading }
    }
}

/// The user's drafts on a case that the page has not yet shown.
pub(crate) struct Drafts(Vec<Draft>);

impl Drafts {
    /// Those that the page was asked for or has open come first, and then the last saved.
    pub(crate) fn of_case(visit: &Visit, case: CaseId) -> Result<Self> {
        let mut all = visit.call(request!(DraftList::new(), case_id: Some(case), limit: MAX_LIMIT))?.items;
        all.sort_by_key(|draft| !is_open(visit, draft));
        Ok(Self(all))
    }

    pub(super) fn first(&self) -> Option<&Draft> {
        self.0.first()
    }

    pub(super) fn take(&mut self, is_wanted: impl Fn(&Draft) -> bool) -> Option<Draft> {
        self.0.iter().position(is_wanted).map(|place| self.0.remove(place))
    }

    pub(crate) fn rewording_of(&self, send: SendId) -> Option<&Draft> {
        self.0.iter().find(|draft| draft.replaces == Some(send))
    }

    pub(crate) fn rest(&self) -> &[Draft] {
        &self.0
    }
}

pub(super) fn is_open(visit: &Visit, draft: &Draft) -> bool {
    let mut named =
        [&visit.form, &visit.query].into_iter().flat_map(|given| given.all("draft").chain(given.all("open")));
    named.any(|id| id == draft.id.as_str())
}
