# yaml-language-server: $schema=../schemas/document.schema.json
# Where they answer an order's confirmation.
apiVersion: mailda/v2
kind: Mailbox
metadata: {name: orders@example.com}
members: ["team:support", "team:leads"]
approvers: ["team:leads"]
fields:
  order: {type: text}
