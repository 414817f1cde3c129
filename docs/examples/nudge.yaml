# yaml-language-server: $schema=../schemas/butler.schema.json
# Nudges a customer who has been silent for three days since our answer, and closes the case four days later.
apiVersion: mailda/v1
kind: Butler
metadata: {name: nudge, owner: "team:support"}
capabilities:
  - {action: send.propose, resource: "mailbox:help@example.com"}
  - {action: mailbox.metadata.read, resource: mailbox:help@example.com}
trigger: {event: mail.received, mailbox: help@example.com}
entry: from_a_person
nodes:
  - {id: from_a_person, type: guard, when: not event.is_automated, then: daily}

  # Only incoming mail starts a run, so this one looks once a day, for two weeks, for our answer to grow old.
  - id: daily
    type: foreach
    over: ${[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14]}
    as: day
    maxItems: 14
    body: a_day
  - {id: a_day, type: wait, seconds: 86400, next: look}
  - {id: look, type: lookup, entity: case, entityId: "${event.case_id}", as: case, next: moved_on}

  # A newer message has a run of its own, which takes over.
  - id: moved_on
    type: guard
    when: steps.case.state == "closed" or steps.case.last_message_id != event.message_id
    then: done
    otherwise: silent
  - {id: silent, type: guard, when: (steps.case.seconds_since_answer ?? 0) >= 259200, then: write}

  - id: write
    type: draft
    mailboxId: ${event.mailbox_id}
    subject: "Re: ${event.subject}"
    body: Did our answer help? If we hear nothing in four days, we will close this. You can always write again.
    as: reply
    next: propose
  - {id: propose, type: mail.send.propose, draft: "${steps.reply}", next: four_days}
  - {id: four_days, type: wait, seconds: 345600, next: look_again}
  - {id: look_again, type: lookup, entity: case, entityId: "${event.case_id}", as: case, next: still_silent}
  - id: still_silent
    type: guard
    when: steps.case.last_message_id == event.message_id and (steps.case.seconds_since_answer ?? 0) >= 345600
    then: close
    otherwise: done
  - {id: close, type: case.close, caseId: "${event.case_id}", next: done}

  # A `stop` ends the loop too.
  - {id: done, type: stop, reason: nothing more to chase}
