# yaml-language-server: $schema=../schemas/document.schema.json
# Puts a summary of a long message on its case.
apiVersion: mailda/v2
kind: Butler
metadata: {name: summary, owner: "team:support"}
capabilities:
  - {action: mailbox.content.read, resource: "mailbox:help@example.com"}
  - {action: send.propose, resource: "mailbox:help@example.com"}
  - {action: model.use, resource: "model:small"}

trigger:
  mailbox: help@example.com
  event: mail.received
  when: length(event.new_text) > 200 and not event.is_automated

steps:
  - llm.summarize: {model: small, input: "${truncate(event.new_text, 3000)}", as: summary}
  - case.note: "A model's summary: ${steps.summary.text}"
