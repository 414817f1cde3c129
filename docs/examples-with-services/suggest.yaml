# yaml-language-server: $schema=../schemas/document.schema.json
# Drafts an answer when a member asks for one. It holds a model's words, so it waits for a person.
apiVersion: mailda/v2
kind: Butler
metadata: {name: suggest, owner: "team:support"}
capabilities:
  - {action: mailbox.content.read, resource: "mailbox:help@example.com"}
  - {action: send.propose, resource: "mailbox:help@example.com"}
  - {action: model.use, resource: "model:small"}

trigger:
  mailbox: help@example.com
  event: manual

steps:
  - llm.draft:
      model: small
      input: ${truncate(event.new_text, 3000)}
      instructions: You work for a furniture shop. Answer kindly, in three sentences, and promise no money or date.
      as: answer
  - reply: ${steps.answer.text}
