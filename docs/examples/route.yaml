# yaml-language-server: $schema=../schemas/butler.schema.json
# Gives each new case to a desk, by its subject, its body and its attachments.
apiVersion: mailda/v1
kind: Butler
metadata: {name: route, owner: "team:support"}
capabilities:
  - {action: send.propose, resource: "mailbox:help@example.com"}
  - {action: mailbox.content.read, resource: mailbox:help@example.com}
trigger: {event: mail.received, mailbox: help@example.com}
entry: first_contact
nodes:
  - {id: first_contact, type: guard, when: event.is_new_case, then: about_money}

  - id: about_money
    type: guard
    when: event.subject matches "(?i)\b(invoice|refund|payment)s?\b"
    then: to_accounts
    otherwise: read

  # `event` has no body. Reading one takes `mailbox.content.read`, which shows in the capabilities.
  - {id: read, type: lookup, entity: message, entityId: "${event.message_id}", as: mail, next: damaged}
  - id: damaged
    type: guard
    when: steps.mail.text icontains "broken" or steps.mail.text icontains "damaged"
    then: to_repairs
    otherwise: few_files

  # A list over `maxItems` fails the run, so mail with very many files skips the loop.
  - {id: few_files, type: guard, when: event.attachment_count <= 20, then: list_types, otherwise: to_front}
  - id: list_types
    type: map
    over: ${steps.mail.attachments}
    as: file
    maxItems: 20
    body: type_of_file
    collectAs: types
    next: has_pdf
  - {id: type_of_file, type: transform, as: types, value: "${steps.file.content_type}"}
  - {id: has_pdf, type: guard, when: steps.types contains "application/pdf", then: to_accounts, otherwise: to_front}

  - {id: to_accounts, type: transform, as: desk, value: "${org.desk.accounts}", next: assign}
  - {id: to_repairs, type: transform, as: desk, value: "${org.desk.repairs}", next: assign}
  - {id: to_front, type: transform, as: desk, value: "${org.desk.front}", next: assign}
  - {id: assign, type: case.assign, caseId: "${event.case_id}", assignee: "${steps.desk}"}
