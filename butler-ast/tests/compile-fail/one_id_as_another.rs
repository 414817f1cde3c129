fn main() {
    let _: runtime_ids::CaseId = runtime_ids::MailboxId::mint();
}
