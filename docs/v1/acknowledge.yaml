# yaml-language-server: $schema=../schemas/butler.schema.json
# Shares new cases among a team, and tells each customer once that their message arrived.
apiVersion: mailda/v1
kind: Butler
metadata: {name: acknowledge, owner: "team:support"}

# The ceiling: no later grant can take this version beyond it.
capabilities:
  - {action: send.propose, resource: "mailbox:help@example.com"}

trigger: {event: mail.received, mailbox: help@example.com}
entry: first_contact
nodes:
  # A follow-up needs no second thank-you, and answering a robot starts a loop.
  - id: first_contact
    type: guard
    when: event.is_new_case and not event.is_automated
    then: share

  # Of a list, whoever holds the fewest cases gets it. The team is an `org`
  # value, so it can change without a new version.
  - id: share
    type: case.assign
    caseId: ${event.case_id}
    assignee: ${org.team}
    next: write

  # There is no `to`. A reply goes to the envelope sender, so nothing that a
  # stranger writes in a message can aim it at someone else.
  - id: write
    type: draft
    mailboxId: ${event.mailbox_id}
    subject: "Re: ${event.subject}"
    body: |
      Hello ${event.from_name ?? "there"},

      Thank you for writing. One of us will answer within a working day.
    as: reply
    next: propose

  # The reply waits for a person, unless a policy lets it go unattended.
  - id: propose
    type: mail.send.propose
    draft: ${steps.reply}
