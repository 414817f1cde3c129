# yaml-language-server: $schema=butler.schema.json
apiVersion: mailda/v1
kind: Butler
metadata:
  name: "NAME"
  owner: team:support

# The most that this Butler can ever be allowed to do.
capabilities:
  - action: send.propose
    resource: mailbox:help@example.com

trigger:
  event: mail.received
  mailbox: help@example.com

# A run starts at `entry` and follows the edges. It ends where a node has none.
entry: first_contact
nodes:
  - id: first_contact
    type: guard
    when: event.is_new_case and not event.is_automated
    then: write

  # A draft has no `to`: it goes to whoever sent the message.
  - id: write
    type: draft
    mailboxId: ${event.mailbox_id}
    subject: "Re: ${event.subject}"
    body: |
      Hello ${event.from_name ?? "there"},

      Thank you for writing. We answer within one working day.
    as: reply
    next: propose

  # On a Node, the reply waits here until a person releases it.
  - id: propose
    type: mail.send.propose
    draft: ${steps.reply}
