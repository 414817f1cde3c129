# yaml-language-server: $schema=../schemas/document.schema.json
# The mailbox that every rule here listens to.
apiVersion: mailda/v2
kind: Mailbox
metadata: {name: help@example.com}
members: [ana@example.com, ben@example.com, lead@example.com]
hours:
  time_zone: Europe/Berlin
  weekly:
    mon: &day ["09:00-17:30"]
    tue: *day
    wed: *day
    thu: *day
    fri: *day
  holidays: [2026-12-25]
targets:
  default: {first_answer: 8h, next_answer: 8h}
  gold: {first_answer: 1h}
fields:
  order: {type: text}
# The shop's form names the customer in Reply-To.
reply_to: author
trusted_senders: [form@shop.example]
