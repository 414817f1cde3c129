//! Why a send is in its state.

use mailda_store::stored_words;

stored_words! {
    pub enum Reason {
        ButlerRelease = "butler_release_required",
        AgentRelease = "agent_release_required",
Hold = "policy_hold",
        Approval = "approval_required",
        VolumeBreaker = "volume_breaker_open",
        BounceBreaker = "bounce_breaker_open",
        /// Never stored: it is true of a queued send for as long as its Butler is paused.
        ButlerPaused = "butler_paused",
        PolicyDenied = "policy_denied",
        TooFewApprovers = "too_few_approvers",
        ApprovalDenied = "approval_denied",
        AuthorityLost = "authority_lost",
        Unreadable = "content_unreadable",
        Cancelled = "cancelled_by_person",
        Answered = "answered_by_person",
        Edited = "edited_by_person",
        Quarantined = "case_quarantined",
        Routed = "case_routed",
        Expired = "expired",
        Deferred = "relay_deferred",
        Rejected = "relay_rejected",
        GaveUp = "retries_exhausted",
        Bounced = "bounced",
        ReplyLost = "reply_lost",
        LeaseExpired = "lease_expired",
        Restored = "restored_from_backup",
    }
}

impl Reason {
    pub(crate) fn is_a_breaker(self) -> bool {
        matches!(self, Self::VolumeBreaker | Self::BounceBreaker)
    }
}

impl std::fmt::Display for Reason {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.as_str())
    }
}
