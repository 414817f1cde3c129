# yaml-language-server: $schema=../schemas/document.schema.json
# Tells the lead of a bad rating, and leaves a task for them.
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
  - label: bad-rating
  - case.note:
      text: "Rated ${event.rating.score} of 5: ${event.rating.comment ?? 'no comment'}"
      notify: ${org.lead}
  - case.task: {title: Ask the customer what went wrong, assignee: "${org.lead}"}
