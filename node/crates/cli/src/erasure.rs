//! A person's export as a folder, and an erasure in words.

use crate::{
    files,
    invocation::{Exit, Invocation},
    terminal::{bold, columns, counted, next_step, safe, yellow},
};
use contract::{
    request::PersonExport,
    response::{ErasedCase, Erasure},
};
use mailda_base::error::{Error, Result};
use mailda_mime::{archive, archive::Letter};
use std::{
    fs::{self, File},
    io::{BufWriter, Write},
    os::unix::fs::DirBuilderExt,
    path::Path,
};

pub(crate) fn export(invocation: &Invocation, request: PersonExport, folder: &Path) -> Result<Exit> {
    files::require_empty(folder)?;
    let node = invocation.node()?;
    let record = invocation.call(&node, request)?;
    let failed = |error| Error::failed(format!("writing in {}", folder.display()), error);
    fs::DirBuilder::new().recursive(true).mode(0o700).create(folder).map_err(failed)?;
    let mut mbox = BufWriter::new(File::create(folder.join("mail.mbox")).map_err(failed)?);
    let messages = archive::write_mbox(&record, &mut mbox, |letter| match letter {
        Letter::Received(request) => invocation.call(&node, request),
        Letter::Sent(request) => invocation.call(&node, request),
    })?;
    mbox.flush().map_err(failed)?;
    fs::write(folder.join("person.json"), serde_json::to_vec_pretty(&record)?).map_err(failed)?;
    invocation.answer(&serde_json::json!({"cases": record.cases.len(), "messages": messages}), || {
        format!(
            "Wrote {} to mail.mbox and {} to person.json, in {}.\n{}",
            counted(messages, "message"),
            counted(record.cases.len(), "case"),
            safe(&folder.display().to_string()),
            next_step("read it before you hand it over: it has staff's notes, and may name other people.")
        )
    })
}

pub(crate) fn in_words(erasure: &Erasure) -> String {
    let Erasure { done, cases, held, messages, sends, customers, examples, items, copied_on, notes, .. } = erasure;
    let [cases_erased, messages, sends] =
        [(cases, "case"), (messages, "message"), (sends, "send")].map(|(count, noun)| counted(*count as usize, noun));
    let verb = if *done { "Erased" } else { "This would erase" };
    let mut out = format!("{}\n", bold(&format!("{verb} {cases_erased}, with {messages} and {sends}.")));
    out += &table(items);
    if *customers > 0 {
        out += &format!("{verb} their record as a customer.\n");
    }
    if *examples > 0 {
        out += &format!("{verb} {} of Sorters that name them.\n", counted(*examples as usize, "example"));
    }
    if *held > 0 {
        out += &format!(
            "{}\n",
            yellow(&format!("A hold keeps {}. `mailda hold list` says why.", counted(*held as usize, "case")))
        );
    }
    if !copied_on.is_empty() {
        out += "\nThey are also on other people's cases, which stay:\n";
        out += &table(copied_on);
        out += "`mailda case split MESSAGE` makes a message that they wrote a case of theirs, and `mailda case \
                erase` takes any case.\n";
    }
    out.extend(notes.iter().map(|note| format!("{} {}\n", yellow("note:"), safe(note))));
    if !done && cases + customers > 0 { out + &next_step("add --yes to erase. It cannot be undone.") } else { out }
}

fn table(cases: &[ErasedCase]) -> String {
    let row = |case: &ErasedCase| {
        let held = if case.holds.is_empty() { "" } else { "held" };
        vec![format!("#{}", case.number), case.mailbox.clone(), case.subject.clone().unwrap_or_default(), held.into()]
    };
    if cases.is_empty() { String::new() } else { columns(&Vec::from_iter(cases.iter().map(row)), "  ", false) }
}
