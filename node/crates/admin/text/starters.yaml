apiVersion: mailda/v2
kind: Template
metadata: {name: thanks}
mailboxes: [help@example.com]
body: |
  Thank you for letting us know. Your case is number ${event.case.number}.
---
# What Butlers read under `org`, as in ${org.team}.
apiVersion: mailda/v2
kind: Values
metadata: {name: team}
values:
  team: [ana@example.com, ben@example.com]
---
# Lets one Butler's replies leave without a person.
apiVersion: mailda/v2
kind: Policy
metadata: {name: acknowledge}
when: {actor: acknowledge}
outcome: unattended
---
# `team:leads` stands for these people in a mailbox's members, an assignee or a mention.
apiVersion: mailda/v2
kind: Team
metadata: {name: leads}
members: [ana@example.com]
---
# An address that Butlers may forward to.
apiVersion: mailda/v2
kind: Contact
metadata: {name: accounts}
mailboxes: [help@example.com]
address: accounts@example.net
---
# A system that Butlers may call. `shop-token` names a secret, which is set under Settings.
apiVersion: mailda/v2
kind: Connector
metadata: {name: shop}
mailboxes: [help@example.com]
url: https://shop.example.com/api
auth: {bearer: shop-token}
operations:
  order: {method: GET, path: "/orders/{number}", input: [number], correspondent: email}
---
# A language model behind an OpenAI-compatible server.
apiVersion: mailda/v2
kind: Model
metadata: {name: small}
mailboxes: [help@example.com]
url: http://127.0.0.1:8080/v1
model: small
---
# It learns from your team which of these a message needs.
# With `templates` in place of `labels`, it suggests saved replies.
apiVersion: mailda/v2
kind: Sorter
metadata: {name: topics}
mailboxes: [help@example.com]
labels: [delivery, returns]
wrong_at_most_percent: 2
---
# It is proved for all mail, and any change that would break it is refused.
apiVersion: mailda/v2
kind: Promise
metadata: {name: spam-is-never-answered}
mailbox: help@example.com
when: event.is_spam
never: any(outcome.replies, it.unattended)
