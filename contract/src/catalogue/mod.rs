//! The catalogue. A command that is not here exists in no channel, and one that is here exists in all.

mod cases;
mod customers;
mod documents;
mod drafts;
mod inbox;
mod operations;
mod people;
mod retention;
mod sends;
mod sorters;
mod teamwork;

use crate::{
    Authority::{Admin, Holder, Scoped},
    CaseOrder, CaseState, Command, DocumentKind, Folder, Handle, InboxView, Input, OauthFlow, Parameter, Provider,
    Refusal, Relation,
    Relation::{ApprovalDecide, ContentRead, MetadataRead, SendPropose},
    Request, RunState, Scalar, Secret, SendState, SourceFile, Topic, Upload, WaitingOn,
    command::{Typed, sealed::Sealed},
    declare::{catalogue, commands},
    response::*,
};
use butler_ast::Format;
use runtime_ids::{CaseId, MessageId, RunId, SendId, TaskId, TokenId};
use schemars::{JsonSchema, SchemaGenerator};
use serde::{Deserialize, Serialize};

/// One type for each command.
pub mod request {
    pub use super::{
        cases::*, customers::*, documents::*, drafts::*, inbox::*, operations::*, people::*, retention::*, sends::*,
        sorters::*, teamwork::*,
    };
}

// In the order that help lists them. A command that is left out does not compile.
catalogue! {
    WhoAmI,
    UserAdd, UserInvite, UserList, UserSet, UserDisable, UserUnlink, UserAway, UserBack, UserNotices,
    FactorReset, TokenCreate, TokenList, TokenRevoke,
    MailboxAdd, MailboxAlias, MailboxUnalias, MailboxSender, MailboxConnect, MailboxDisconnect, MailboxList,
    MailboxRemove, GrantAdd, GrantRemove, GrantList, OrgSet, OrgUnset, OrgList,
    ConfigSet, ConfigUnset, ConfigList,

    Apply, DocumentList, DocumentShow, DocumentHistory, DocumentEdit, DocumentRetire, DocumentExport,
    ButlerDraft, ButlerPublish, ButlerDiscard, ButlerList, ButlerShow, ButlerHistory, ButlerDiff, ButlerRollback,
    ButlerAdopt, ButlerPause, ButlerResume, ButlerMissed, ButlerCatchUp, ButlerRun, ButlerProve, ButlerBacktest,
    DeskBacktest, PromiseList,
    PolicyPublish, PolicyList, PolicyRetire, TemplateList, TemplateRender, TemplateSuggest,
    SorterList, SorterShow, SorterTeach, SorterForget, SorterTry,
    SecretSet, SecretList, SecretRemove, ConnectorTry, ConnectorHook, ModelTry,

    InboxList, InboxCount, MessageList, MessageShow, MessageExport,
    CaseList, CaseShow, GetCaseContext, CaseAssign, CaseUnassign, CaseClose, CaseReopen,
    CaseLabel, CaseNote, CaseSet, CaseArchive, CaseQuarantine, CaseRestore, CaseSnooze, CaseRoute, CaseMerge,
    CaseSplit, CaseRequester, CaseTimeline, CasePresence, CaseErase,
    LabelList, LabelRename, LabelRemove, TaskAdd, TaskDone, TaskList, MentionList, MentionRead, Search,
    RatingList, GetReport,
    ViewAdd, ViewList, ViewShow, ViewRemove, SubscriptionAdd, SubscriptionList, SubscriptionRemove,

    CustomerShow, CustomerList, CustomerSet, CustomerMerge, CustomerBlock, CustomerUnblock, CustomerBlocks,
    CustomerImport, CompanySet, CompanyShow, CompanyList, CompanyRemove,

    RunList, RunShow, RunRetry, RunRestart,
    SendList, SendUndelivered, SendShow, SendExport, SendCompose, SendRelease, SendCancel, SendApprove, SendDeny,
    SendRetry, SendConfirm, SendResend, SendEdit, SendHeld, SendDrop, SendNewcomers, SendUndo,
    DraftSave, DraftList, DraftShow, DraftExport, DraftSend, DraftDiscard,
    ApprovalList, ApprovalShow, ApprovalApprove, ApprovalDeny,

    PersonExport, PersonErase,
    HoldAdd, HoldRemove, HoldList,
    GetStatus, Doctor, AuditList, AuditVerify, VaultRotate, Compact,
}
