# yaml-language-server: $schema=../schemas/butler.schema.json
# Tells whoever writes in the evening, at the weekend or on a holiday when to expect an answer.
# Times are in the Node's zone: `mailda config set time_zone Europe/Berlin`.
apiVersion: mailda/v1
kind: Butler
metadata: {name: out-of-hours, owner: "team:support"}
capabilities:
  - {action: send.propose, resource: "mailbox:help@example.com"}
trigger: {event: mail.received, mailbox: help@example.com}
entry: first_contact
nodes:
  - id: first_contact
    type: guard
    when: event.is_new_case and not event.is_automated
    then: holiday

  # mailda org set holidays '["2026-12-25", "2026-12-26"]'
  - id: holiday
    type: guard
    when: (org.holidays ?? []) contains event.received_date
    then: say_holiday
    otherwise: closed

  # HH:MM sorts as text in the order of the day.
  - id: closed
    type: guard
    when: >-
      ["sat", "sun"] contains event.received_weekday
      or event.received_time < "09:00" or event.received_time >= "17:30"
    then: say_closed

  - {id: say_holiday, type: transform, as: why, value: Today is a public holiday., next: write}
  - {id: say_closed, type: transform, as: why, value: We are here from 9:00 to 17:30 on weekdays., next: write}

  - id: write
    type: draft
    mailboxId: ${event.mailbox_id}
    subject: "Re: ${event.subject}"
    body: ${steps.why} We will answer on our next working day.
    as: reply
    next: propose
  - {id: propose, type: mail.send.propose, draft: "${steps.reply}"}
