# yaml-language-server: $schema=../schemas/document.schema.json
# Where customers ask.
apiVersion: mailda/v2
kind: Mailbox
metadata: {name: help@example.com}
members: ["team:support", "team:leads"]
approvers: ["team:leads"]
fields:
  order: {type: text}
