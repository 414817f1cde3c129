time_zone: Europe/Berlin
org: {holidays: ["2026-12-25"]}
tests:
  - name: the office is open from 9:00 until 17:30, local time
    at: 2026-07-06T06:59Z
    timeline:
      - mail: {subject: Early}
        expect: {replies: [{body_contains: from 9:00 to 17:30}]}
      - after: 1m
        mail: {subject: On time}
        expect: {replies: []}
      - after: 8h 30m
        mail: {subject: Late}
        expect: {replies: [{subject: "Re: Late"}]}

  - name: a Saturday morning is out of hours
    at: 2026-07-11T10:00
    timeline:
      - mail: {subject: Weekend}
        expect: {replies: [{body_contains: on weekdays}]}

  - name: a holiday says so
    at: 2026-12-25T10:00
    timeline:
      - mail: {subject: Christmas}
        expect: {replies: [{body: Today is a public holiday. We will answer on our next working day.}]}
