# yaml-language-server: $schema=../schemas/butler.schema.json
# Closes stray bounces and newsletters. Mail from a no-reply address, such as an invoice, stays open.
apiVersion: mailda/v1
kind: Butler
metadata: {name: tidy, owner: "team:support"}
capabilities:
  - {action: send.propose, resource: "mailbox:help@example.com"}
trigger: {event: mail.received, mailbox: help@example.com}
entry: on_its_own
nodes:
  # A bounce of our own reply joins the customer's case, and that one needs a person.
  - {id: on_its_own, type: guard, when: event.is_new_case, then: sort}

  - id: sort
    type: switch
    on: event.automated_reason ?? "a person"
    cases:
      - {equals: bounce, next: close}
      - {equals: list, next: invoice}

  # Billing systems often mark their mail as bulk.
  - {id: invoice, type: guard, when: event.subject matches "(?i)invoice|receipt", otherwise: close}

  - {id: close, type: case.close, caseId: "${event.case_id}"}
