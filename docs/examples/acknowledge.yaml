# yaml-language-server: $schema=../schemas/document.schema.json
# Shares new cases among a team, and tells each customer once that their message arrived.
apiVersion: mailda/v2
kind: Butler
metadata: {name: acknowledge, owner: "team:support"}
capabilities:
  - {action: mailbox.content.read, resource: "mailbox:help@example.com"}
  - {action: send.propose, resource: "mailbox:help@example.com"}

trigger:
  mailbox: help@example.com
  event: mail.received
  when: event.is_new_case and not event.is_automated

steps:
  # The sender's domain picks from your table. Had it named the assignee itself, `check` would refuse this.
  - case.assign:
      assignee: ${org.owners[domain(event.from)] ?? org.team}
      by: turn

  # There is no `to`: a reply goes to whoever wrote. It waits for a person, unless a policy lets it go.
  - if: not event.case.butler_replied
    then:
      - reply: |
          Hello ${event.from_name ?? "there"},

          Thank you for writing. Your case is number ${event.case.number}.
