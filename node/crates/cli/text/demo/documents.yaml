apiVersion: mailda/v2
kind: Mailbox
metadata: {name: help@example.com}
display_name: The Shelf Shop
signature: The Shelf Shop, open Monday to Friday
members: [you@example.com, ana@example.com, ben@example.com]
approvers: [you@example.com]
targets:
  default: {first_answer: 8h, next_answer: 8h, close: 72h}
  gold: {first_answer: 1h, next_answer: 4h}
fields:
  order: {type: text}
  priority: {type: choice, of: [low, normal, high]}
---
apiVersion: mailda/v2
kind: Mailbox
metadata: {name: billing@example.com}
members: [you@example.com, ben@example.com]
---
apiVersion: mailda/v2
kind: Template
metadata: {name: returns}
mailboxes: [help@example.com]
body: >
  You can return anything within 30 days. Write case number ${event.case.number} on the parcel,
  and we refund you when it arrives.
---
apiVersion: mailda/v2
kind: Template
metadata: {name: looking-into-it}
mailboxes: [help@example.com]
body: |
  Thank you for telling us. I am looking into it, and will write again today.
---
apiVersion: mailda/v2
kind: Template
metadata: {name: showroom}
mailboxes: [help@example.com]
body: |
  The showroom is open Monday to Friday from 9 to 17:30. You need no appointment, and there is parking behind it.
---
apiVersion: mailda/v2
kind: Template
metadata: {name: delivery-times}
mailboxes: [help@example.com]
body: |
  Each shelf is made to order, and leaves us within three weeks. You get a tracking number by mail on that day.
---
# Suggests saved replies in the composer. It has too few examples to be sure of any.
apiVersion: mailda/v2
kind: Sorter
metadata: {name: faq}
mailboxes: [help@example.com]
templates: [returns, showroom, delivery-times, looking-into-it]
---
# Labels each new case by its words.
apiVersion: mailda/v2
kind: Butler
metadata: {name: sort, owner: "team:support"}
capabilities:
  - {action: mailbox.content.read, resource: "mailbox:help@example.com"}
  - {action: send.propose, resource: "mailbox:help@example.com"}
trigger:
  mailbox: help@example.com
  event: mail.received
  when: event.is_new_case
steps:
  - if: event.text icontains "refund" or event.text icontains "return"
    then:
      - label: returns
  - if: event.text icontains "deliver" or event.text icontains "parcel"
    then:
      - label: delivery
  - if: event.subject icontains "urgent"
    then:
      - label: urgent
      - case.assign: {assignee: you@example.com}
---
# Drafts the answer to the commonest question. It waits for a person.
apiVersion: mailda/v2
kind: Butler
metadata: {name: opening-hours, owner: "team:support"}
capabilities:
  - {action: mailbox.content.read, resource: "mailbox:help@example.com"}
  - {action: send.propose, resource: "mailbox:help@example.com"}
trigger:
  mailbox: help@example.com
  event: mail.received
  when: event.is_new_case and event.text icontains "open"
steps:
  - reply: |
      Hello ${event.from_name ?? "there"},

      The showroom is open Monday to Friday from 9 to 17:30, and you need no appointment.
---
# A member runs it from a case. It asks an approver before it promises anything.
apiVersion: mailda/v2
kind: Butler
metadata: {name: goodwill-voucher, owner: "team:support"}
capabilities:
  - {action: mailbox.content.read, resource: "mailbox:help@example.com"}
  - {action: send.propose, resource: "mailbox:help@example.com"}
trigger:
  mailbox: help@example.com
  event: manual
steps:
  - approval.request: Give a voucher of 20 for case ${event.case.number}?
  - reply: We are sorry for the trouble. A voucher of 20 is on its way to you.
---
# Gives a gold customer's new case to whoever looks after their company.
apiVersion: mailda/v2
kind: Butler
metadata: {name: gold-first, owner: "team:support"}
capabilities:
  - {action: mailbox.content.read, resource: "mailbox:help@example.com"}
  - {action: send.propose, resource: "mailbox:help@example.com"}
trigger:
  mailbox: help@example.com
  event: mail.received
  when: event.is_new_case and event.customer.tier == "gold" and event.customer.owner != null
steps:
  - case.assign: ${event.customer.owner}
---
# Marks a case half an hour before one of its targets is missed.
apiVersion: mailda/v2
kind: Butler
metadata: {name: due-soon, owner: "team:support"}
capabilities:
  - {action: mailbox.content.read, resource: "mailbox:help@example.com"}
  - {action: send.propose, resource: "mailbox:help@example.com"}
trigger:
  mailbox: help@example.com
  event: case.due
  before: 30m
steps:
  - label: hurry
---
# Leaves a task when a customer was not content.
apiVersion: mailda/v2
kind: Butler
metadata: {name: bad-rating, owner: "team:support"}
capabilities:
  - {action: mailbox.content.read, resource: "mailbox:help@example.com"}
  - {action: send.propose, resource: "mailbox:help@example.com"}
trigger:
  mailbox: help@example.com
  event: case.rated
  when: event.rating.score <= 2
steps:
  - case.task: {title: Ask the customer what went wrong, assignee: you@example.com}
