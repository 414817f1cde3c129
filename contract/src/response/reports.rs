//! Reports.

crate::declare::responses! {
    /// How long something took, in working hours where the mailbox has them.
    Durations {
        /// How many times it was measured.
        cases: u64,
        /// Half took no longer.
        median_seconds: Option<u64>,
        /// Nine in ten took no longer.
        p90_seconds: Option<u64>,
    }
    /// How many targets were met and missed.
    TargetFigures {
        /// Those that were met in the period.
        met: u64,
        /// Those whose time ran out in it, whether or not the case is still open.
        missed: u64,
        /// The share that was met, rounded down to a tenth.
        percent: Option<f64>,
    }
    /// What customers said. A case counts once, with its latest rating.
    RatingFigures {
        /// How many cases were rated.
        count: u64,
        /// Their mean score, from 1 to 5.
        average: Option<f64>,
        /// The share that gave 4 or 5, rounded down to a tenth.
        percent_good: Option<f64>,
    }
    /// What a desk did in a period.
    Figures {
        /// Inbound messages.
        received: u64,
        /// Cases that began.
        opened: u64,
        /// Cases that were closed.
        closed: u64,
        /// Cases in the inbox that are not closed now, whenever they began.
        backlog: u64,
        /// From the first message to the first answer by a person, of the cases that began.
        first_response: Durations,
        /// From beginning to closing, of the cases that were closed.
        time_to_close: Durations,
        /// The mailboxes' targets.
        targets: TargetFigures,
        /// The ratings that were given.
        ratings: RatingFigures,
    }
    /// The figures for one day, person, label, Butler, tier, company or value.
    Group {
        /// Which, or null for the cases that have none.
        key: Option<String>,
        /// The same for `then_by`.
        then_key: Option<String>,
        /// Its figures.
        #[serde(flatten)]
        figures: Figures,
    }
    /// What became of the replies that a Butler proposed in a period.
    ButlerReplies {
        /// Its name.
        butler: String,
        /// All of them.
        proposed: u64,
        /// Those that a policy let go.
        unattended: u64,
        /// Those that a person released or approved.
        released: u64,
        /// Those that a person reworded.
        edited: u64,
        /// Those that were cancelled, denied, overtaken by a person's answer, or left to expire.
        cancelled: u64,
    }
    /// A report.
    Report {
        /// The whole period's figures.
        #[serde(flatten)]
        figures: Figures,
        /// The time zone of its days.
        time_zone: String,
        /// The same, broken down as was asked.
        groups: Vec<Group>,
        /// Each Butler that proposed a reply.
        butlers: Vec<ButlerReplies>,
        /// The groups, or else the whole, if CSV was asked for.
        csv: Option<String>,
    }
}
