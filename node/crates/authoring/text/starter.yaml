# yaml-language-server: $schema=butler.schema.json
apiVersion: mailda/v2
kind: Butler
metadata:
  name: "NAME"
  owner: team:support

# The most that this Butler can ever be allowed to do.
capabilities:
  - action: mailbox.content.read
    resource: mailbox:help@example.com
  - action: send.propose
    resource: mailbox:help@example.com

trigger:
  event: mail.received
  mailbox: help@example.com
  when: event.is_new_case and not event.is_automated

steps:
  - if: event.subject icontains "urgent"
    then:
      - label: urgent

  # A reply has no `to`: it goes to whoever wrote. On a Node, it waits until a person releases it.
  - reply: |
      Hello ${event.from_name ?? "there"},

      Thank you for writing. We answer within one working day.
