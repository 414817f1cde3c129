# yaml-language-server: $schema=../schemas/document.schema.json
# Answers the questions that its Sorter is sure of, and labels the rest for a person.
apiVersion: mailda/v2
kind: Butler
metadata: {name: common-questions, owner: "team:support"}
capabilities:
  - {action: mailbox.content.read, resource: "mailbox:help@example.com"}
  - {action: send.propose, resource: "mailbox:help@example.com"}
  - {action: sorter.use, resource: "sorter:faq"}

trigger:
  mailbox: help@example.com
  event: mail.received
  # It comes after the Butlers that look something up, and only if none of them has replied.
  priority: 200
  when: event.is_new_case and not event.is_automated and not event.case.butler_replied

steps:
  - answer: {sorter: faq, as: sorted}
  - if: steps.sorted.choice == null
    then:
      - label: needs-a-person
