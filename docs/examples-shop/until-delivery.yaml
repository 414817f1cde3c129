# yaml-language-server: $schema=../schemas/document.schema.json
# Hides a case until the day after its parcel is due. It comes back sooner if the customer writes.
apiVersion: mailda/v2
kind: Butler
metadata: {name: until-delivery, owner: "team:support"}
capabilities:
  - {action: mailbox.content.read, resource: "mailbox:help@example.com"}
  - {action: send.propose, resource: "mailbox:help@example.com"}
  - {action: mailbox.content.read, resource: "mailbox:orders@example.com"}
  - {action: send.propose, resource: "mailbox:orders@example.com"}
  - {action: connector.use, resource: "connector:shop"}

trigger:
  mailbox: [help@example.com, orders@example.com]
  event: hook
  connector: shop
  hook: shipped
  when: event.is_about_requester and event.case.state != "closed"
  priority: 200

steps:
  - transform: {as: day, value: "${add_days(event.payload.delivery ?? '', 1)}"}
  - if: steps.day
    then:
      # The day is not ours, so the step states a limit.
      - case.snooze: {until: "${steps.day}", atMost: 14d}
