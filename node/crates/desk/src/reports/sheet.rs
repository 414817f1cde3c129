//! What reports count of some cases, packed so that millions of facts are read in a moment.
//!
//! This is a stored format. A change to these types needs a migration that empties `report_sheets`.

use super::stories::Story;
use mailda_base::{
    clock::Time,
    error::{Error, Result},
};
use runtime_ids::MailboxId;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// What a report can be broken down by, other than the day.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Dimension<'a> {
    Assignee,
    Label,
    Butler,
    Tier,
    Company,
    /// Its name, in lower case.
    Field(&'a str),
}

/// Something that counts in the period that its time is in. Lengths are in seconds of working time.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum Fact {
    Received,
    Opened {
        answered_in: Option<u64>,
    },
    /// Only a case's last closing in a period counts.
    Closed {
        took: u64,
        closed_again_at: Option<Time>,
    },
    /// A case that began then is still open. It counts in any period.
    Backlog,
    Met,
    /// It counts once its time has come.
    Missed,
    Rated {
        score: u8,
    },
}

/// What has become of a Butler's reply.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum ReplyOutcome {
    Undecided,
    Unattended,
    Released,
    Edited,
    Cancelled,
}

/// In order of time, each with the milliseconds since the one before, which take few bytes.
#[derive(Serialize, Deserialize)]
pub(super) struct Series<T>(Vec<(i64, T)>);

impl<T: Copy> Series<T> {
    fn of(mut items: Vec<(Time, T)>) -> Self {
        items.sort_by_key(|(at, _)| *at);
        let mut last = 0;
        Self(items.into_iter().map(|(at, item)| (at.0 - std::mem::replace(&mut last, at.0), item)).collect())
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (Time, T)> {
        let mut at = 0;
        self.0.iter().map(move |(step, item)| {
            at += step;
            (Time(at), *item)
        })
    }
}

/// The facts of cases that are in the same groups, whatever a report is by.
#[derive(Serialize, Deserialize)]
pub(super) struct Bundle<'a> {
    #[serde(borrow)]
    pub(super) keys: Vec<(Dimension<'a>, &'a str)>,
    pub(super) facts: Series<Fact>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Sheet<'a> {
    pub(super) mailbox: MailboxId,
    #[serde(borrow)]
    pub(super) bundles: Vec<Bundle<'a>>,
    /// By the Butler's name.
    pub(super) replies: Vec<(&'a str, Series<ReplyOutcome>)>,
}

impl<'a> Sheet<'a> {
    pub(super) fn of(mailbox: MailboxId, stories: &'a [Story]) -> Self {
        let mut bundles = BTreeMap::<_, Vec<_>>::new();
        let mut replies = BTreeMap::<_, Vec<_>>::new();
        for story in stories {
            bundles.entry(story.keys()).or_default().extend(&story.facts);
            story
                .replies
                .iter()
                .for_each(|(butler, at, fate)| replies.entry(&**butler).or_default().push((*at, *fate)));
        }
        Self {
            mailbox,
            bundles: bundles.into_iter().map(|(keys, facts)| Bundle { keys, facts: Series::of(facts) }).collect(),
            replies: replies.into_iter().map(|(butler, fates)| (butler, Series::of(fates))).collect(),
        }
    }

    pub(super) fn encode(&self) -> Result<Vec<u8>> {
        postcard::to_allocvec(self).map_err(|error| Error::failed("packing a report sheet", error.to_string()))
    }

    pub(super) fn decode(bytes: &'a [u8]) -> Result<Self> {
        postcard::from_bytes(bytes).map_err(|error| Error::damaged("a report sheet", error.to_string()))
    }

    fn facts(&self) -> impl Iterator<Item = (Time, Fact)> {
        self.bundles.iter().flat_map(|bundle| bundle.facts.iter())
    }

    /// The first and the last.
    pub(super) fn times(&self) -> (Time, Time) {
        let of_replies = self.replies.iter().flat_map(|(_, fates)| fates.iter().map(|(at, _)| at));
        let times = self.facts().map(|(at, _)| at).chain(of_replies);
        times.fold((Time(i64::MAX), Time(0)), |(first, last), at| (first.min(at), last.max(at)))
    }

    pub(super) fn has_backlog(&self) -> bool {
        self.facts().any(|(_, fact)| matches!(fact, Fact::Backlog))
    }
}
