# yaml-language-server: $schema=../schemas/document.schema.json
# Reads the topic and the order number from the shop's contact form.
apiVersion: mailda/v2
kind: Butler
metadata: {name: web-form, owner: "team:support"}
capabilities:
  - {action: mailbox.content.read, resource: "mailbox:help@example.com"}
  - {action: send.propose, resource: "mailbox:help@example.com"}

trigger:
  mailbox: help@example.com
  event: mail.received
  priority: 50
  when: event.return_path == "form@shop.example"

steps:
  # `one_of` gives your own word or nothing, so a visitor cannot invent a label.
  - label: ${one_of(capture(event.text, '(?m)^Topic:\s*(\w+)'), org.topics)}
  - case.upsert:
      fields:
        order: ${capture(event.text, '(?m)^Order:\s*#?([0-9]+)')}
