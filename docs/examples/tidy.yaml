# yaml-language-server: $schema=../schemas/document.schema.json
# Closes stray bounces and newsletters. A bounce of our own reply joins its case, and so is not new.
apiVersion: mailda/v2
kind: Butler
metadata: {name: tidy, owner: "team:support"}
capabilities:
  - {action: mailbox.content.read, resource: "mailbox:help@example.com"}
  - {action: send.propose, resource: "mailbox:help@example.com"}

trigger:
  mailbox: help@example.com
  event: mail.received
  priority: 20
  when: event.is_new_case and event.automated_reason in ["bounce", "list"]

steps:
  # Billing systems often mark their mail as bulk.
  - if: not event.subject matches "(?i)invoice|receipt"
    then:
      - case.close
      - stop: {reason: nobody wrote it, handled: true}
