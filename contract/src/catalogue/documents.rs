//! Butlers, policies and the other documents.

use super::*;

commands! {
    /// Checks documents against each other and the Node, and publishes all of them or none.
    Apply = "apply", Write, Admin, scope Unscoped => Applied; (
        /// A YAML or JSON document, or a folder of them. Test files are skipped.
        documents: Vec<SourceFile>,
    ) {
        /// Say what would change, and change nothing.
        dry_run: bool,
        /// The same, and on the command line exit 1 if anything differs or was deleted, or a Butler cannot run.
        check: bool,
        /// Also grant each Butler its declared capabilities.
        grant: bool,
        /// These are the whole desk, so any other that was applied before has been deleted, wherever it came from.
        whole: bool,
        /// Also retire what has been deleted from the folder, or from the whole desk.
        prune: bool,
        /// How many cases you agree to erase, for good, if a new `retention` would erase some at once.
        erase: Option<u32>,
    }
    /// Lists the live documents, by kind and name.
    DocumentList = "document.list", Read, Admin, scope Read => Page<DocumentSummary>; () [
        /// Only those of this kind.
        kind: Option<DocumentKind>
    ] paged(limit, after)
    /// Shows a document.
    DocumentShow = "document.show", Read, Admin, scope Read => DocumentDetail; (
        /// Its kind.
        kind: DocumentKind,
        /// Its name.
        name: String,
    ) [
        /// A version's number. By default, the document as it stands.
        version: Option<u32>
    ]
    /// Lists a document's versions.
    DocumentHistory = "document.history", Read, Admin, scope Read => Page<DocumentVersion>; (
        /// Its kind.
        kind: DocumentKind,
        /// Its name.
        name: String,
    ) paged(limit, after)
    /// Publishes one document as a change made on the Node, which the next `apply` of a folder points out.
    DocumentEdit = "document.edit", Write, Admin, scope Unscoped => Applied; (
        /// The document.
        source: String as Document,
    ) {
        /// Its notation. By default a file's extension says, and otherwise it is YAML.
        source_format: Option<Format>,
        /// Say what would change, and change nothing.
        dry_run: bool,
        /// How many cases you agree to erase, for good, if a new `retention` would erase some at once.
        erase: Option<u32>,
    }
    /// Ends a document, unless a live Butler needs it.
    DocumentRetire = "document.retire", Write, Admin, scope Unscoped => DocumentSummary; (
        /// Its kind.
        kind: DocumentKind,
        /// Its name.
        name: String,
    )
    /// Gives every live document's text. `mailda export DIR` writes them as files.
    DocumentExport = "document.export", Read, Admin, scope Read => Page<DocumentDetail>; () paged(limit, after)
    /// Checks a Butler and stores it as the draft, in place of any other.
    ButlerDraft = "butler.draft", Write, Admin, scope Draft => Drafted; (
        /// The Butler.
        source: String as Document,
    ) {
        /// Its notation. By default a file's extension says, and otherwise it is YAML.
        source_format: Option<Format>,
    }
    /// Publishes a Butler's draft as its live version.
    ButlerPublish = "butler.publish", Write, Admin, scope Unscoped => Published; (
        /// The Butler's name.
        name: String,
    ) {
        /// Also grant the Butler its declared capabilities.
        grant: bool,
        /// The `ast_sha256` or `source_sha256` of the draft that you read. Any other draft is refused.
        digest: Option<String>,
    }
    /// Removes a Butler's draft, and leaves its versions as they are.
    ButlerDiscard = "butler.discard", Write, Admin, scope Draft => ButlerSummary; (
        /// The Butler's name.
        name: String,
    ) {
        /// The `ast_sha256` or `source_sha256` of the draft that you read. Any other draft is refused.
        digest: Option<String>,
    }
    /// Lists the Butlers on your mailboxes, or all for an administrator.
    ButlerList = "butler.list", Read, Scoped, scope Read => Page<ButlerSummary>; () paged(limit, after)
    /// Shows a Butler's source, its cost and what it still lacks.
    ButlerShow = "butler.show", Read, Scoped, scope Read => ButlerDetail; (
        /// The Butler's name.
        name: String,
    ) [
        /// A version's number, `live` or `draft`. By default the live one, else the draft.
        version: Option<String>
    ]
    /// Lists a Butler's versions.
    ButlerHistory = "butler.history", Read, Scoped, scope Read => Page<Version>; (
        /// The Butler's name.
        name: String,
    ) paged(limit, after)
    /// Compares two versions, and says whether the program or only its text changed.
    ButlerDiff = "butler.diff", Read, Scoped, scope Read => Diff; (
        /// The Butler's name.
        name: String,
    ) {
        /// A version's number, `live` or `draft`. By default the one before `to`.
        from: Option<String>,
        /// Likewise. By default the draft, else the live one.
        to: Option<String>,
    }
    /// Publishes an old version's source as a new version.
    ButlerRollback = "butler.rollback", Write, Admin, scope Unscoped => Published; (
        /// The Butler's name.
        name: String,
        /// The old version's number.
        version: u32,
    )
    /// Publishes the live version again, with you as its publisher.
    ButlerAdopt = "butler.adopt", Write, Admin, scope Unscoped => Published; (
        /// The Butler's name.
        name: String,
    )
    /// Stops a Butler from starting runs, and keeps its waiting runs waiting.
    ButlerPause = "butler.pause", Write, Admin, scope Unscoped => ButlerSummary; (
        /// The Butler's name.
        name: String,
    )
    /// Lets a paused Butler go on.
    ButlerResume = "butler.resume", Write, Admin, scope Unscoped => ButlerSummary; (
        /// The Butler's name.
        name: String,
    )
    /// Counts the messages that a Butler missed in its latest pause, and that `butler.catchup` would start it on.
    ButlerMissed = "butler.missed", Read, Admin, scope Read => Count; (
        /// The Butler's name.
        name: String,
    )
    /// Starts a resumed Butler on the mail that it missed, unless a person has dealt with it. Its replies wait.
    ButlerCatchUp = "butler.catchup", Write, Admin, scope Unscoped => CaughtUp; (
        /// The Butler's name.
        name: String,
    )
    /// Runs a Butler whose trigger is `manual` on a case.
    ButlerRun = "butler.run", Write, Scoped, scope Unscoped => RunSummary; (
        /// The Butler's name.
        name: String,
        /// The case's id or number.
        case_id: CaseId,
    )
    /// Proves what the live desk would do with the draft in place, for all mail, and what that would change.
    ButlerProve = "butler.prove", Read, Admin, scope Draft => Proof; (
        /// The Butler's name.
        name: String,
    )
    /// Lists the live promises, and whether each holds now.
    PromiseList = "promise.list", Read, Admin, scope Read => Page<PromiseStanding>; () paged(limit, after)
    /// Simulates the draft and the live version over stored mail, and lists where they differ.
    ButlerBacktest = "butler.backtest", Read, Admin, scope Draft => Backtest; (
        /// The Butler's name.
        name: String,
    ) {
        /// How many of the newest messages to use.
        limit: Option<u32>,
        /// Really ask models, and call GET operations.
        live: bool,
    }
    /// Simulates a folder's documents together over stored mail, and lists where the live ones differ.
    DeskBacktest = "backtest", Read, Admin, scope Draft => Backtest; (
        /// A folder of documents, or the documents themselves.
        documents: Vec<SourceFile>,
    ) {
        /// Use only this mailbox's mail.
        mailbox: Option<String>,
        /// How many of the newest messages to use.
        limit: Option<u32>,
        /// Really ask models, and call GET operations.
        live: bool,
    }
    /// Publishes a policy, which decides what outgoing mail waits for.
    PolicyPublish = "policy.publish", Write, Admin, scope Unscoped => Policy; (
        /// The policy.
        source: String as Document,
    ) {
        /// Its notation. By default a file's extension says, and otherwise it is YAML.
        source_format: Option<Format>,
    }
    /// Lists the live policies.
    PolicyList = "policy.list", Read, Admin, scope Read => Page<Policy>; () {
        /// Also list superseded and retired versions.
        all: bool,
    } paged(limit, after)
    /// Ends a policy.
    PolicyRetire = "policy.retire", Write, Admin, scope Unscoped => Policy; (
        /// Its name.
        name: String,
    )
    /// Lists the saved replies that you can use.
    TemplateList = "template.list", Read, Scoped, scope Read => Page<Template>; () {
        /// Only this mailbox's.
        mailbox: Option<String>,
    } paged(limit, after)
    /// Fills a saved reply in for a case, and sends nothing.
    TemplateRender = "template.render", Read, Holder(ContentRead), scope Read => Rendered; (
        /// The template's name.
        name: String,
        /// The case's id or number.
        case_id: CaseId,
    ) {
        /// One of its parameters, as NAME=VALUE.
        params: Vec<String>,
    }
    /// Really makes one call to a connector, to see that it works.
    ConnectorTry = "connector.try", Write, Admin, scope Unscoped => Tried; (
        /// The connector's name.
        name: String,
        /// One of its operations.
        operation: String,
    ) {
        /// One of its parameters, the correspondent too, as NAME=VALUE.
        params: Vec<String>,
    }
    /// Does what a call of a connector's hook does, with no signature. Its Butlers really run.
    ConnectorHook = "connector.hook", Write, Admin, scope Unscoped => HookCall; (
        /// The connector's name.
        name: String,
        /// One of its hooks.
        hook: String,
        /// The JSON object that its service would send.
        payload: String,
    ) {}
    /// Has a model do each kind of step with a text, to see that it works.
    ModelTry = "model.try", Write, Admin, scope Unscoped => Tried; (
        /// The model's name.
        name: String,
    ) {
        /// The text. By default, a short question.
        input: Option<String>,
    }
    /// Stores a secret, which documents can name and nothing shows. The command line reads it from standard input.
    SecretSet = "secret.set", Write, Admin, scope Unscoped => SecretSummary; (
        /// Its name.
        name: String,
        /// Its value.
        value: Secret,
    )
    /// Lists the secrets' names.
    SecretList = "secret.list", Read, Admin, scope Read => Page<SecretSummary>; () paged(limit, after)
    /// Forgets a secret.
    SecretRemove = "secret.remove", Write, Admin, scope Unscoped => SecretSummary; (
        /// Its name.
        name: String,
    )
}
