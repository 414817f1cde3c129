// Generated from docs/receipts by `cargo xtask receipts`. Do not edit.

use crate::Budget;

/// `account.clock_skew_seconds`, from `docs/receipts/accounts.md`.
pub const ACCOUNT_CLOCK_SKEW_SECONDS: Budget = Budget {
    key: "account.clock_skew_seconds",
    value: 300,
    receipt: "docs/receipts/accounts.md",
};
/// `account.heartbeat_milliseconds`, from `docs/receipts/accounts.md`.
pub const ACCOUNT_HEARTBEAT_MILLISECONDS: Budget = Budget {
    key: "account.heartbeat_milliseconds",
    value: 250,
    receipt: "docs/receipts/accounts.md",
};
/// `account.max_certificates_bytes`, from `docs/receipts/accounts.md`.
pub const ACCOUNT_MAX_CERTIFICATES_BYTES: Budget = Budget {
    key: "account.max_certificates_bytes",
    value: 1048576,
    receipt: "docs/receipts/accounts.md",
};
/// `account.max_held`, from `docs/receipts/accounts.md`.
pub const ACCOUNT_MAX_HELD: Budget = Budget {
    key: "account.max_held",
    value: 200,
    receipt: "docs/receipts/accounts.md",
};
/// `account.max_marks`, from `docs/receipts/accounts.md`.
pub const ACCOUNT_MAX_MARKS: Budget = Budget {
    key: "account.max_marks",
    value: 20,
    receipt: "docs/receipts/accounts.md",
};
/// `account.max_setting_bytes`, from `docs/receipts/accounts.md`.
pub const ACCOUNT_MAX_SETTING_BYTES: Budget = Budget {
    key: "account.max_setting_bytes",
    value: 16384,
    receipt: "docs/receipts/accounts.md",
};
/// `account.outage_notice_seconds`, from `docs/receipts/accounts.md`.
pub const ACCOUNT_OUTAGE_NOTICE_SECONDS: Budget = Budget {
    key: "account.outage_notice_seconds",
    value: 900,
    receipt: "docs/receipts/accounts.md",
};
/// `account.poll_seconds`, from `docs/receipts/accounts.md`.
pub const ACCOUNT_POLL_SECONDS: Budget = Budget {
    key: "account.poll_seconds",
    value: 20,
    receipt: "docs/receipts/accounts.md",
};
/// `account.refused_first_seconds`, from `docs/receipts/accounts.md`.
pub const ACCOUNT_REFUSED_FIRST_SECONDS: Budget = Budget {
    key: "account.refused_first_seconds",
    value: 300,
    receipt: "docs/receipts/accounts.md",
};
/// `account.refused_max_seconds`, from `docs/receipts/accounts.md`.
pub const ACCOUNT_REFUSED_MAX_SECONDS: Budget = Budget {
    key: "account.refused_max_seconds",
    value: 14400,
    receipt: "docs/receipts/accounts.md",
};
/// `account.renew_seconds`, from `docs/receipts/accounts.md`.
pub const ACCOUNT_RENEW_SECONDS: Budget = Budget {
    key: "account.renew_seconds",
    value: 3,
    receipt: "docs/receipts/accounts.md",
};
/// `account.retry_first_seconds`, from `docs/receipts/accounts.md`.
pub const ACCOUNT_RETRY_FIRST_SECONDS: Budget = Budget {
    key: "account.retry_first_seconds",
    value: 2,
    receipt: "docs/receipts/accounts.md",
};
/// `account.retry_max_seconds`, from `docs/receipts/accounts.md`.
pub const ACCOUNT_RETRY_MAX_SECONDS: Budget = Budget {
    key: "account.retry_max_seconds",
    value: 300,
    receipt: "docs/receipts/accounts.md",
};
/// `account.sign_in_turn_seconds`, from `docs/receipts/accounts.md`.
pub const ACCOUNT_SIGN_IN_TURN_SECONDS: Budget = Budget {
    key: "account.sign_in_turn_seconds",
    value: 60,
    receipt: "docs/receipts/accounts.md",
};
/// `account.throttled_seconds`, from `docs/receipts/accounts.md`.
pub const ACCOUNT_THROTTLED_SECONDS: Budget = Budget {
    key: "account.throttled_seconds",
    value: 60,
    receipt: "docs/receipts/accounts.md",
};
/// `account.transit_seconds`, from `docs/receipts/accounts.md`.
pub const ACCOUNT_TRANSIT_SECONDS: Budget = Budget {
    key: "account.transit_seconds",
    value: 432000,
    receipt: "docs/receipts/accounts.md",
};
/// `approval.max_bytes`, from `docs/receipts/calls.md`.
pub const APPROVAL_MAX_BYTES: Budget = Budget {
    key: "approval.max_bytes",
    value: 8192,
    receipt: "docs/receipts/calls.md",
};
/// `approval.max_compared`, from `docs/receipts/calls.md`.
pub const APPROVAL_MAX_COMPARED: Budget = Budget {
    key: "approval.max_compared",
    value: 100,
    receipt: "docs/receipts/calls.md",
};
/// `approval.send_expiry_seconds`, from `docs/receipts/sending.md`.
pub const APPROVAL_SEND_EXPIRY_SECONDS: Budget = Budget {
    key: "approval.send_expiry_seconds",
    value: 345600,
    receipt: "docs/receipts/sending.md",
};
/// `authz.check.max_queries`, from `docs/receipts/authority-check.md`.
pub const AUTHZ_CHECK_MAX_QUERIES: Budget = Budget {
    key: "authz.check.max_queries",
    value: 2,
    receipt: "docs/receipts/authority-check.md",
};
/// `backtest.default_messages`, from `docs/receipts/reporting.md`.
pub const BACKTEST_DEFAULT_MESSAGES: Budget = Budget {
    key: "backtest.default_messages",
    value: 500,
    receipt: "docs/receipts/reporting.md",
};
/// `backtest.max_messages`, from `docs/receipts/reporting.md`.
pub const BACKTEST_MAX_MESSAGES: Budget = Budget {
    key: "backtest.max_messages",
    value: 10000,
    receipt: "docs/receipts/reporting.md",
};
/// `breaker.bounce_max_percent`, from `docs/receipts/breakers.md`.
pub const BREAKER_BOUNCE_MAX_PERCENT: Budget = Budget {
    key: "breaker.bounce_max_percent",
    value: 30,
    receipt: "docs/receipts/breakers.md",
};
/// `breaker.bounce_min_recipients`, from `docs/receipts/breakers.md`.
pub const BREAKER_BOUNCE_MIN_RECIPIENTS: Budget = Budget {
    key: "breaker.bounce_min_recipients",
    value: 20,
    receipt: "docs/receipts/breakers.md",
};
/// `breaker.bounce_window_seconds`, from `docs/receipts/breakers.md`.
pub const BREAKER_BOUNCE_WINDOW_SECONDS: Budget = Budget {
    key: "breaker.bounce_window_seconds",
    value: 21600,
    receipt: "docs/receipts/breakers.md",
};
/// `breaker.clock_skew_seconds`, from `docs/receipts/breakers.md`.
pub const BREAKER_CLOCK_SKEW_SECONDS: Budget = Budget {
    key: "breaker.clock_skew_seconds",
    value: 300,
    receipt: "docs/receipts/breakers.md",
};
/// `breaker.drop_batch_sends`, from `docs/receipts/breakers.md`.
pub const BREAKER_DROP_BATCH_SENDS: Budget = Budget {
    key: "breaker.drop_batch_sends",
    value: 200,
    receipt: "docs/receipts/breakers.md",
};
/// `breaker.recheck_seconds`, from `docs/receipts/scheduling.md`.
pub const BREAKER_RECHECK_SECONDS: Budget = Budget {
    key: "breaker.recheck_seconds",
    value: 10,
    receipt: "docs/receipts/scheduling.md",
};
/// `breaker.volume_max_recipients`, from `docs/receipts/breakers.md`.
pub const BREAKER_VOLUME_MAX_RECIPIENTS: Budget = Budget {
    key: "breaker.volume_max_recipients",
    value: 500,
    receipt: "docs/receipts/breakers.md",
};
/// `breaker.volume_window_seconds`, from `docs/receipts/breakers.md`.
pub const BREAKER_VOLUME_WINDOW_SECONDS: Budget = Budget {
    key: "breaker.volume_window_seconds",
    value: 3600,
    receipt: "docs/receipts/breakers.md",
};
/// `butler.step_cost_max_case_assign`, from `docs/receipts/butler-step-cost.md`.
pub const BUTLER_STEP_COST_MAX_CASE_ASSIGN: Budget = Budget {
    key: "butler.step_cost_max_case_assign",
    value: 8,
    receipt: "docs/receipts/butler-step-cost.md",
};
/// `butler.step_cost_max_case_close`, from `docs/receipts/butler-step-cost.md`.
pub const BUTLER_STEP_COST_MAX_CASE_CLOSE: Budget = Budget {
    key: "butler.step_cost_max_case_close",
    value: 3,
    receipt: "docs/receipts/butler-step-cost.md",
};
/// `butler.step_cost_max_draft`, from `docs/receipts/butler-step-cost.md`.
pub const BUTLER_STEP_COST_MAX_DRAFT: Budget = Budget {
    key: "butler.step_cost_max_draft",
    value: 10,
    receipt: "docs/receipts/butler-step-cost.md",
};
/// `butler.step_cost_max_lookup`, from `docs/receipts/butler-step-cost.md`.
pub const BUTLER_STEP_COST_MAX_LOOKUP: Budget = Budget {
    key: "butler.step_cost_max_lookup",
    value: 4,
    receipt: "docs/receipts/butler-step-cost.md",
};
/// `butler.step_cost_max_send_propose`, from `docs/receipts/butler-step-cost.md`.
pub const BUTLER_STEP_COST_MAX_SEND_PROPOSE: Budget = Budget {
    key: "butler.step_cost_max_send_propose",
    value: 20,
    receipt: "docs/receipts/butler-step-cost.md",
};
/// `butler_v2.step_cost_max_approval_request`, from `docs/receipts/butler-v2-step-cost.md`.
pub const BUTLER_V2_STEP_COST_MAX_APPROVAL_REQUEST: Budget = Budget {
    key: "butler_v2.step_cost_max_approval_request",
    value: 6,
    receipt: "docs/receipts/butler-v2-step-cost.md",
};
/// `butler_v2.step_cost_max_archive`, from `docs/receipts/butler-v2-step-cost.md`.
pub const BUTLER_V2_STEP_COST_MAX_ARCHIVE: Budget = Budget {
    key: "butler_v2.step_cost_max_archive",
    value: 4,
    receipt: "docs/receipts/butler-v2-step-cost.md",
};
/// `butler_v2.step_cost_max_case_note`, from `docs/receipts/butler-v2-step-cost.md`.
pub const BUTLER_V2_STEP_COST_MAX_CASE_NOTE: Budget = Budget {
    key: "butler_v2.step_cost_max_case_note",
    value: 6,
    receipt: "docs/receipts/butler-v2-step-cost.md",
};
/// `butler_v2.step_cost_max_case_snooze`, from `docs/receipts/butler-v2-step-cost.md`.
pub const BUTLER_V2_STEP_COST_MAX_CASE_SNOOZE: Budget = Budget {
    key: "butler_v2.step_cost_max_case_snooze",
    value: 6,
    receipt: "docs/receipts/butler-v2-step-cost.md",
};
/// `butler_v2.step_cost_max_case_stay_closed`, from `docs/receipts/butler-v2-step-cost.md`.
pub const BUTLER_V2_STEP_COST_MAX_CASE_STAY_CLOSED: Budget = Budget {
    key: "butler_v2.step_cost_max_case_stay_closed",
    value: 10,
    receipt: "docs/receipts/butler-v2-step-cost.md",
};
/// `butler_v2.step_cost_max_case_task`, from `docs/receipts/butler-v2-step-cost.md`.
pub const BUTLER_V2_STEP_COST_MAX_CASE_TASK: Budget = Budget {
    key: "butler_v2.step_cost_max_case_task",
    value: 6,
    receipt: "docs/receipts/butler-v2-step-cost.md",
};
/// `butler_v2.step_cost_max_case_unassign`, from `docs/receipts/butler-v2-step-cost.md`.
pub const BUTLER_V2_STEP_COST_MAX_CASE_UNASSIGN: Budget = Budget {
    key: "butler_v2.step_cost_max_case_unassign",
    value: 4,
    receipt: "docs/receipts/butler-v2-step-cost.md",
};
/// `butler_v2.step_cost_max_case_upsert`, from `docs/receipts/butler-v2-step-cost.md`.
pub const BUTLER_V2_STEP_COST_MAX_CASE_UPSERT: Budget = Budget {
    key: "butler_v2.step_cost_max_case_upsert",
    value: 6,
    receipt: "docs/receipts/butler-v2-step-cost.md",
};
/// `butler_v2.step_cost_max_connector_call`, from `docs/receipts/butler-v2-step-cost.md`.
pub const BUTLER_V2_STEP_COST_MAX_CONNECTOR_CALL: Budget = Budget {
    key: "butler_v2.step_cost_max_connector_call",
    value: 16,
    receipt: "docs/receipts/butler-v2-step-cost.md",
};
/// `butler_v2.step_cost_max_label`, from `docs/receipts/butler-v2-step-cost.md`.
pub const BUTLER_V2_STEP_COST_MAX_LABEL: Budget = Budget {
    key: "butler_v2.step_cost_max_label",
    value: 4,
    receipt: "docs/receipts/butler-v2-step-cost.md",
};
/// `butler_v2.step_cost_max_llm`, from `docs/receipts/butler-v2-step-cost.md`.
pub const BUTLER_V2_STEP_COST_MAX_LLM: Budget = Budget {
    key: "butler_v2.step_cost_max_llm",
    value: 16,
    receipt: "docs/receipts/butler-v2-step-cost.md",
};
/// `butler_v2.step_cost_max_mail_forward`, from `docs/receipts/butler-v2-step-cost.md`.
pub const BUTLER_V2_STEP_COST_MAX_MAIL_FORWARD: Budget = Budget {
    key: "butler_v2.step_cost_max_mail_forward",
    value: 24,
    receipt: "docs/receipts/butler-v2-step-cost.md",
};
/// `butler_v2.step_cost_max_quarantine`, from `docs/receipts/butler-v2-step-cost.md`.
pub const BUTLER_V2_STEP_COST_MAX_QUARANTINE: Budget = Budget {
    key: "butler_v2.step_cost_max_quarantine",
    value: 8,
    receipt: "docs/receipts/butler-v2-step-cost.md",
};
/// `butler_v2.step_cost_max_route`, from `docs/receipts/butler-v2-step-cost.md`.
pub const BUTLER_V2_STEP_COST_MAX_ROUTE: Budget = Budget {
    key: "butler_v2.step_cost_max_route",
    value: 24,
    receipt: "docs/receipts/butler-v2-step-cost.md",
};
/// `butler_v2.step_cost_max_sort`, from `docs/receipts/butler-v2-step-cost.md`.
pub const BUTLER_V2_STEP_COST_MAX_SORT: Budget = Budget {
    key: "butler_v2.step_cost_max_sort",
    value: 16,
    receipt: "docs/receipts/butler-v2-step-cost.md",
};
/// `butler_v2.step_cost_max_sorter_draft`, from `docs/receipts/butler-v2-step-cost.md`.
pub const BUTLER_V2_STEP_COST_MAX_SORTER_DRAFT: Budget = Budget {
    key: "butler_v2.step_cost_max_sorter_draft",
    value: 16,
    receipt: "docs/receipts/butler-v2-step-cost.md",
};
/// `butler_v2.step_cost_max_template_render`, from `docs/receipts/butler-v2-step-cost.md`.
pub const BUTLER_V2_STEP_COST_MAX_TEMPLATE_RENDER: Budget = Budget {
    key: "butler_v2.step_cost_max_template_render",
    value: 6,
    receipt: "docs/receipts/butler-v2-step-cost.md",
};
/// `butler_v2.step_cost_max_wait_until`, from `docs/receipts/butler-v2-step-cost.md`.
pub const BUTLER_V2_STEP_COST_MAX_WAIT_UNTIL: Budget = Budget {
    key: "butler_v2.step_cost_max_wait_until",
    value: 4,
    receipt: "docs/receipts/butler-v2-step-cost.md",
};
/// `call.connect_seconds`, from `docs/receipts/calls.md`.
pub const CALL_CONNECT_SECONDS: Budget = Budget {
    key: "call.connect_seconds",
    value: 10,
    receipt: "docs/receipts/calls.md",
};
/// `call.max_answer_bytes`, from `docs/receipts/calls.md`.
pub const CALL_MAX_ANSWER_BYTES: Budget = Budget {
    key: "call.max_answer_bytes",
    value: 262144,
    receipt: "docs/receipts/calls.md",
};
/// `call.max_attempts`, from `docs/receipts/calls.md`.
pub const CALL_MAX_ATTEMPTS: Budget = Budget {
    key: "call.max_attempts",
    value: 6,
    receipt: "docs/receipts/calls.md",
};
/// `call.max_at_once_per_service`, from `docs/receipts/calls.md`.
pub const CALL_MAX_AT_ONCE_PER_SERVICE: Budget = Budget {
    key: "call.max_at_once_per_service",
    value: 4,
    receipt: "docs/receipts/calls.md",
};
/// `call.max_request_bytes`, from `docs/receipts/calls.md`.
pub const CALL_MAX_REQUEST_BYTES: Budget = Budget {
    key: "call.max_request_bytes",
    value: 262144,
    receipt: "docs/receipts/calls.md",
};
/// `call.max_shown_bytes`, from `docs/receipts/calls.md`.
pub const CALL_MAX_SHOWN_BYTES: Budget = Budget {
    key: "call.max_shown_bytes",
    value: 2000,
    receipt: "docs/receipts/calls.md",
};
/// `call.max_timeout_seconds`, from `docs/receipts/calls.md`.
pub const CALL_MAX_TIMEOUT_SECONDS: Budget = Budget {
    key: "call.max_timeout_seconds",
    value: 600,
    receipt: "docs/receipts/calls.md",
};
/// `call.min_secret_part_bytes`, from `docs/receipts/calls.md`.
pub const CALL_MIN_SECRET_PART_BYTES: Budget = Budget {
    key: "call.min_secret_part_bytes",
    value: 8,
    receipt: "docs/receipts/calls.md",
};
/// `call.retry_first_seconds`, from `docs/receipts/calls.md`.
pub const CALL_RETRY_FIRST_SECONDS: Budget = Budget {
    key: "call.retry_first_seconds",
    value: 5,
    receipt: "docs/receipts/calls.md",
};
/// `call.retry_max_seconds`, from `docs/receipts/calls.md`.
pub const CALL_RETRY_MAX_SECONDS: Budget = Budget {
    key: "call.retry_max_seconds",
    value: 900,
    receipt: "docs/receipts/calls.md",
};
/// `call.timeout_seconds`, from `docs/receipts/calls.md`.
pub const CALL_TIMEOUT_SECONDS: Budget = Budget {
    key: "call.timeout_seconds",
    value: 20,
    receipt: "docs/receipts/calls.md",
};
/// `call.token_margin_seconds`, from `docs/receipts/calls.md`.
pub const CALL_TOKEN_MARGIN_SECONDS: Budget = Budget {
    key: "call.token_margin_seconds",
    value: 60,
    receipt: "docs/receipts/calls.md",
};
/// `call.token_seconds`, from `docs/receipts/calls.md`.
pub const CALL_TOKEN_SECONDS: Budget = Budget {
    key: "call.token_seconds",
    value: 300,
    receipt: "docs/receipts/calls.md",
};
/// `case.max_labels`, from `docs/receipts/desk.md`.
pub const CASE_MAX_LABELS: Budget = Budget {
    key: "case.max_labels",
    value: 50,
    receipt: "docs/receipts/desk.md",
};
/// `case.max_tasks`, from `docs/receipts/desk.md`.
pub const CASE_MAX_TASKS: Budget = Budget {
    key: "case.max_tasks",
    value: 200,
    receipt: "docs/receipts/desk.md",
};
/// `clock.jump_seconds`, from `docs/receipts/retention.md`.
pub const CLOCK_JUMP_SECONDS: Budget = Budget {
    key: "clock.jump_seconds",
    value: 90000,
    receipt: "docs/receipts/retention.md",
};
/// `clock.settle_seconds`, from `docs/receipts/retention.md`.
pub const CLOCK_SETTLE_SECONDS: Budget = Budget {
    key: "clock.settle_seconds",
    value: 259200,
    receipt: "docs/receipts/retention.md",
};
/// `clock.tolerance_seconds`, from `docs/receipts/retention.md`.
pub const CLOCK_TOLERANCE_SECONDS: Budget = Budget {
    key: "clock.tolerance_seconds",
    value: 300,
    receipt: "docs/receipts/retention.md",
};
/// `company.max_domains`, from `docs/receipts/customers.md`.
pub const COMPANY_MAX_DOMAINS: Budget = Budget {
    key: "company.max_domains",
    value: 100,
    receipt: "docs/receipts/customers.md",
};
/// `console.autosave_milliseconds`, from `docs/receipts/console.md`.
pub const CONSOLE_AUTOSAVE_MILLISECONDS: Budget = Budget {
    key: "console.autosave_milliseconds",
    value: 700,
    receipt: "docs/receipts/console.md",
};
/// `console.cards_per_page`, from `docs/receipts/console.md`.
pub const CONSOLE_CARDS_PER_PAGE: Budget = Budget {
    key: "console.cards_per_page",
    value: 20,
    receipt: "docs/receipts/console.md",
};
/// `console.events_per_page`, from `docs/receipts/console.md`.
pub const CONSOLE_EVENTS_PER_PAGE: Budget = Budget {
    key: "console.events_per_page",
    value: 120,
    receipt: "docs/receipts/console.md",
};
/// `console.html_free_steps`, from `docs/receipts/console.md`.
pub const CONSOLE_HTML_FREE_STEPS: Budget = Budget {
    key: "console.html_free_steps",
    value: 1000000,
    receipt: "docs/receipts/console.md",
};
/// `console.html_steps_per_byte`, from `docs/receipts/console.md`.
pub const CONSOLE_HTML_STEPS_PER_BYTE: Budget = Budget {
    key: "console.html_steps_per_byte",
    value: 32,
    receipt: "docs/receipts/console.md",
};
/// `console.html_trial_chunk_bytes`, from `docs/receipts/console.md`.
pub const CONSOLE_HTML_TRIAL_CHUNK_BYTES: Budget = Budget {
    key: "console.html_trial_chunk_bytes",
    value: 1024,
    receipt: "docs/receipts/console.md",
};
/// `console.key_pause_milliseconds`, from `docs/receipts/console.md`.
pub const CONSOLE_KEY_PAUSE_MILLISECONDS: Budget = Budget {
    key: "console.key_pause_milliseconds",
    value: 500,
    receipt: "docs/receipts/console.md",
};
/// `console.looks_bytes`, from `docs/receipts/console.md`.
pub const CONSOLE_LOOKS_BYTES: Budget = Budget {
    key: "console.looks_bytes",
    value: 65536,
    receipt: "docs/receipts/console.md",
};
/// `console.max_attributes_per_tag`, from `docs/receipts/console.md`.
pub const CONSOLE_MAX_ATTRIBUTES_PER_TAG: Budget = Budget {
    key: "console.max_attributes_per_tag",
    value: 512,
    receipt: "docs/receipts/console.md",
};
/// `console.max_counted`, from `docs/receipts/console.md`.
pub const CONSOLE_MAX_COUNTED: Budget = Budget {
    key: "console.max_counted",
    value: 200,
    receipt: "docs/receipts/console.md",
};
/// `console.max_form_bytes`, from `docs/receipts/console.md`.
pub const CONSOLE_MAX_FORM_BYTES: Budget = Budget {
    key: "console.max_form_bytes",
    value: 20971520,
    receipt: "docs/receipts/console.md",
};
/// `console.max_form_rows`, from `docs/receipts/console.md`.
pub const CONSOLE_MAX_FORM_ROWS: Budget = Budget {
    key: "console.max_form_rows",
    value: 40,
    receipt: "docs/receipts/console.md",
};
/// `console.max_html_bytes`, from `docs/receipts/console.md`.
pub const CONSOLE_MAX_HTML_BYTES: Budget = Budget {
    key: "console.max_html_bytes",
    value: 1048576,
    receipt: "docs/receipts/console.md",
};
/// `console.max_html_tag_bytes`, from `docs/receipts/console.md`.
pub const CONSOLE_MAX_HTML_TAG_BYTES: Budget = Budget {
    key: "console.max_html_tag_bytes",
    value: 2097152,
    receipt: "docs/receipts/console.md",
};
/// `console.max_inline_image_bytes`, from `docs/receipts/console.md`.
pub const CONSOLE_MAX_INLINE_IMAGE_BYTES: Budget = Budget {
    key: "console.max_inline_image_bytes",
    value: 16777216,
    receipt: "docs/receipts/console.md",
};
/// `console.max_labels`, from `docs/receipts/console.md`.
pub const CONSOLE_MAX_LABELS: Budget = Budget {
    key: "console.max_labels",
    value: 30,
    receipt: "docs/receipts/console.md",
};
/// `console.max_other_cases`, from `docs/receipts/console.md`.
pub const CONSOLE_MAX_OTHER_CASES: Budget = Budget {
    key: "console.max_other_cases",
    value: 6,
    receipt: "docs/receipts/console.md",
};
/// `console.max_text_chars`, from `docs/receipts/console.md`.
pub const CONSOLE_MAX_TEXT_CHARS: Budget = Budget {
    key: "console.max_text_chars",
    value: 20000,
    receipt: "docs/receipts/console.md",
};
/// `console.max_thumbnails`, from `docs/receipts/console.md`.
pub const CONSOLE_MAX_THUMBNAILS: Budget = Budget {
    key: "console.max_thumbnails",
    value: 4,
    receipt: "docs/receipts/console.md",
};
/// `console.poll_seconds`, from `docs/receipts/console.md`.
pub const CONSOLE_POLL_SECONDS: Budget = Budget {
    key: "console.poll_seconds",
    value: 30,
    receipt: "docs/receipts/console.md",
};
/// `console.presence_poll_seconds`, from `docs/receipts/console.md`.
pub const CONSOLE_PRESENCE_POLL_SECONDS: Budget = Budget {
    key: "console.presence_poll_seconds",
    value: 4,
    receipt: "docs/receipts/console.md",
};
/// `console.presence_seconds`, from `docs/receipts/console.md`.
pub const CONSOLE_PRESENCE_SECONDS: Budget = Budget {
    key: "console.presence_seconds",
    value: 15,
    receipt: "docs/receipts/console.md",
};
/// `console.preview_bytes_per_page`, from `docs/receipts/console.md`.
pub const CONSOLE_PREVIEW_BYTES_PER_PAGE: Budget = Budget {
    key: "console.preview_bytes_per_page",
    value: 16777216,
    receipt: "docs/receipts/console.md",
};
/// `console.preview_chars`, from `docs/receipts/console.md`.
pub const CONSOLE_PREVIEW_CHARS: Budget = Budget {
    key: "console.preview_chars",
    value: 160,
    receipt: "docs/receipts/console.md",
};
/// `console.preview_read_chars`, from `docs/receipts/console.md`.
pub const CONSOLE_PREVIEW_READ_CHARS: Budget = Budget {
    key: "console.preview_read_chars",
    value: 800,
    receipt: "docs/receipts/console.md",
};
/// `console.rows_per_page`, from `docs/receipts/console.md`.
pub const CONSOLE_ROWS_PER_PAGE: Budget = Budget {
    key: "console.rows_per_page",
    value: 30,
    receipt: "docs/receipts/console.md",
};
/// `console.run_poll_milliseconds`, from `docs/receipts/console.md`.
pub const CONSOLE_RUN_POLL_MILLISECONDS: Budget = Budget {
    key: "console.run_poll_milliseconds",
    value: 20,
    receipt: "docs/receipts/console.md",
};
/// `console.run_wait_seconds`, from `docs/receipts/console.md`.
pub const CONSOLE_RUN_WAIT_SECONDS: Budget = Budget {
    key: "console.run_wait_seconds",
    value: 3,
    receipt: "docs/receipts/console.md",
};
/// `console.session_seconds`, from `docs/receipts/console.md`.
pub const CONSOLE_SESSION_SECONDS: Budget = Budget {
    key: "console.session_seconds",
    value: 43200,
    receipt: "docs/receipts/console.md",
};
/// `console.trouble_seconds`, from `docs/receipts/console.md`.
pub const CONSOLE_TROUBLE_SECONDS: Budget = Budget {
    key: "console.trouble_seconds",
    value: 604800,
    receipt: "docs/receipts/console.md",
};
/// `console.word_milliseconds`, from `docs/receipts/console.md`.
pub const CONSOLE_WORD_MILLISECONDS: Budget = Budget {
    key: "console.word_milliseconds",
    value: 1500,
    receipt: "docs/receipts/console.md",
};
/// `csv.header_search_bytes`, from `docs/receipts/sorters.md`.
pub const CSV_HEADER_SEARCH_BYTES: Budget = Budget {
    key: "csv.header_search_bytes",
    value: 65536,
    receipt: "docs/receipts/sorters.md",
};
/// `csv.max_row_bytes`, from `docs/receipts/sorters.md`.
pub const CSV_MAX_ROW_BYTES: Budget = Budget {
    key: "csv.max_row_bytes",
    value: 1048576,
    receipt: "docs/receipts/sorters.md",
};
/// `customer.max_addresses`, from `docs/receipts/customers.md`.
pub const CUSTOMER_MAX_ADDRESSES: Budget = Budget {
    key: "customer.max_addresses",
    value: 100,
    receipt: "docs/receipts/customers.md",
};
/// `customer.max_counted_cases`, from `docs/receipts/customers.md`.
pub const CUSTOMER_MAX_COUNTED_CASES: Budget = Budget {
    key: "customer.max_counted_cases",
    value: 100,
    receipt: "docs/receipts/customers.md",
};
/// `customer.max_name_chars`, from `docs/receipts/customers.md`.
pub const CUSTOMER_MAX_NAME_CHARS: Budget = Budget {
    key: "customer.max_name_chars",
    value: 200,
    receipt: "docs/receipts/customers.md",
};
/// `customer.upgrade_batch`, from `docs/receipts/customers.md`.
pub const CUSTOMER_UPGRADE_BATCH: Budget = Budget {
    key: "customer.upgrade_batch",
    value: 200,
    receipt: "docs/receipts/customers.md",
};
/// `d1.max_row_bytes`, from `docs/receipts/row-size.md`.
pub const D1_MAX_ROW_BYTES: Budget = Budget {
    key: "d1.max_row_bytes",
    value: 2000000,
    receipt: "docs/receipts/row-size.md",
};
/// `doctor.index_lag_seconds`, from `docs/receipts/retention.md`.
pub const DOCTOR_INDEX_LAG_SECONDS: Budget = Budget {
    key: "doctor.index_lag_seconds",
    value: 3600,
    receipt: "docs/receipts/retention.md",
};
/// `doctor.quick_audit_entries`, from `docs/receipts/reporting.md`.
pub const DOCTOR_QUICK_AUDIT_ENTRIES: Budget = Budget {
    key: "doctor.quick_audit_entries",
    value: 1000,
    receipt: "docs/receipts/reporting.md",
};
/// `doctor.recent_seconds`, from `docs/receipts/reporting.md`.
pub const DOCTOR_RECENT_SECONDS: Budget = Budget {
    key: "doctor.recent_seconds",
    value: 86400,
    receipt: "docs/receipts/reporting.md",
};
/// `doctor.sending_seconds`, from `docs/receipts/retention.md`.
pub const DOCTOR_SENDING_SECONDS: Budget = Budget {
    key: "doctor.sending_seconds",
    value: 10,
    receipt: "docs/receipts/retention.md",
};
/// `document.max_files`, from `docs/receipts/desk.md`.
pub const DOCUMENT_MAX_FILES: Budget = Budget {
    key: "document.max_files",
    value: 1000,
    receipt: "docs/receipts/desk.md",
};
/// `document.max_name_chars`, from `docs/receipts/desk.md`.
pub const DOCUMENT_MAX_NAME_CHARS: Budget = Budget {
    key: "document.max_name_chars",
    value: 100,
    receipt: "docs/receipts/desk.md",
};
/// `document.max_total_bytes`, from `docs/receipts/desk.md`.
pub const DOCUMENT_MAX_TOTAL_BYTES: Budget = Budget {
    key: "document.max_total_bytes",
    value: 8388608,
    receipt: "docs/receipts/desk.md",
};
/// `draft.max_bytes`, from `docs/receipts/sending.md`.
pub const DRAFT_MAX_BYTES: Budget = Budget {
    key: "draft.max_bytes",
    value: 2097152,
    receipt: "docs/receipts/sending.md",
};
/// `draft.max_per_user`, from `docs/receipts/sending.md`.
pub const DRAFT_MAX_PER_USER: Budget = Budget {
    key: "draft.max_per_user",
    value: 200,
    receipt: "docs/receipts/sending.md",
};
/// `draft.memory_seconds`, from `docs/receipts/sending.md`.
pub const DRAFT_MEMORY_SECONDS: Budget = Budget {
    key: "draft.memory_seconds",
    value: 2592000,
    receipt: "docs/receipts/sending.md",
};
/// `email.charset_sample_bytes`, from `docs/receipts/mail-limits.md`.
pub const EMAIL_CHARSET_SAMPLE_BYTES: Budget = Budget {
    key: "email.charset_sample_bytes",
    value: 16384,
    receipt: "docs/receipts/mail-limits.md",
};
/// `email.date.max_ahead_seconds`, from `docs/receipts/new-text.md`.
pub const EMAIL_DATE_MAX_AHEAD_SECONDS: Budget = Budget {
    key: "email.date.max_ahead_seconds",
    value: 86400,
    receipt: "docs/receipts/new-text.md",
};
/// `email.date.max_behind_seconds`, from `docs/receipts/new-text.md`.
pub const EMAIL_DATE_MAX_BEHIND_SECONDS: Budget = Budget {
    key: "email.date.max_behind_seconds",
    value: 31622400,
    receipt: "docs/receipts/new-text.md",
};
/// `email.excerpt_bytes_per_char`, from `docs/receipts/mail-limits.md`.
pub const EMAIL_EXCERPT_BYTES_PER_CHAR: Budget = Budget {
    key: "email.excerpt_bytes_per_char",
    value: 25,
    receipt: "docs/receipts/mail-limits.md",
};
/// `email.history.lookahead_lines`, from `docs/receipts/new-text.md`.
pub const EMAIL_HISTORY_LOOKAHEAD_LINES: Budget = Budget {
    key: "email.history.lookahead_lines",
    value: 10,
    receipt: "docs/receipts/new-text.md",
};
/// `email.history.max_label_chars`, from `docs/receipts/new-text.md`.
pub const EMAIL_HISTORY_MAX_LABEL_CHARS: Budget = Budget {
    key: "email.history.max_label_chars",
    value: 24,
    receipt: "docs/receipts/new-text.md",
};
/// `email.history.max_message_bytes`, from `docs/receipts/new-text.md`.
pub const EMAIL_HISTORY_MAX_MESSAGE_BYTES: Budget = Budget {
    key: "email.history.max_message_bytes",
    value: 1048576,
    receipt: "docs/receipts/new-text.md",
};
/// `email.history.max_opening_bytes`, from `docs/receipts/new-text.md`.
pub const EMAIL_HISTORY_MAX_OPENING_BYTES: Budget = Budget {
    key: "email.history.max_opening_bytes",
    value: 400,
    receipt: "docs/receipts/new-text.md",
};
/// `email.history.messages`, from `docs/receipts/new-text.md`.
pub const EMAIL_HISTORY_MESSAGES: Budget = Budget {
    key: "email.history.messages",
    value: 4,
    receipt: "docs/receipts/new-text.md",
};
/// `email.history.start_letters`, from `docs/receipts/new-text.md`.
pub const EMAIL_HISTORY_START_LETTERS: Budget = Budget {
    key: "email.history.start_letters",
    value: 48,
    receipt: "docs/receipts/new-text.md",
};
/// `email.history.text_bytes`, from `docs/receipts/new-text.md`.
pub const EMAIL_HISTORY_TEXT_BYTES: Budget = Budget {
    key: "email.history.text_bytes",
    value: 32768,
    receipt: "docs/receipts/new-text.md",
};
/// `email.history.window_letters`, from `docs/receipts/new-text.md`.
pub const EMAIL_HISTORY_WINDOW_LETTERS: Budget = Budget {
    key: "email.history.window_letters",
    value: 16,
    receipt: "docs/receipts/new-text.md",
};
/// `email.icon_max_pixels`, from `docs/receipts/new-text.md`.
pub const EMAIL_ICON_MAX_PIXELS: Budget = Budget {
    key: "email.icon_max_pixels",
    value: 64,
    receipt: "docs/receipts/new-text.md",
};
/// `email.inbound.max_bytes`, from `docs/receipts/mail-limits.md`.
pub const EMAIL_INBOUND_MAX_BYTES: Budget = Budget {
    key: "email.inbound.max_bytes",
    value: 26214400,
    receipt: "docs/receipts/mail-limits.md",
};
/// `email.language_min_confidence_percent`, from `docs/receipts/languages.md`.
pub const EMAIL_LANGUAGE_MIN_CONFIDENCE_PERCENT: Budget = Budget {
    key: "email.language_min_confidence_percent",
    value: 20,
    receipt: "docs/receipts/languages.md",
};
/// `email.language_min_letters`, from `docs/receipts/languages.md`.
pub const EMAIL_LANGUAGE_MIN_LETTERS: Budget = Budget {
    key: "email.language_min_letters",
    value: 20,
    receipt: "docs/receipts/languages.md",
};
/// `email.language_sample_bytes`, from `docs/receipts/languages.md`.
pub const EMAIL_LANGUAGE_SAMPLE_BYTES: Budget = Budget {
    key: "email.language_sample_bytes",
    value: 2000,
    receipt: "docs/receipts/languages.md",
};
/// `email.logo.max_bytes`, from `docs/receipts/new-text.md`.
pub const EMAIL_LOGO_MAX_BYTES: Budget = Budget {
    key: "email.logo.max_bytes",
    value: 102400,
    receipt: "docs/receipts/new-text.md",
};
/// `email.logo.max_height_pixels`, from `docs/receipts/new-text.md`.
pub const EMAIL_LOGO_MAX_HEIGHT_PIXELS: Budget = Budget {
    key: "email.logo.max_height_pixels",
    value: 200,
    receipt: "docs/receipts/new-text.md",
};
/// `email.logo.max_width_pixels`, from `docs/receipts/new-text.md`.
pub const EMAIL_LOGO_MAX_WIDTH_PIXELS: Budget = Budget {
    key: "email.logo.max_width_pixels",
    value: 640,
    receipt: "docs/receipts/new-text.md",
};
/// `email.logo.search_bytes`, from `docs/receipts/new-text.md`.
pub const EMAIL_LOGO_SEARCH_BYTES: Budget = Budget {
    key: "email.logo.search_bytes",
    value: 1048576,
    receipt: "docs/receipts/new-text.md",
};
/// `email.max_addresses_read`, from `docs/receipts/mail-limits.md`.
pub const EMAIL_MAX_ADDRESSES_READ: Budget = Budget {
    key: "email.max_addresses_read",
    value: 1000,
    receipt: "docs/receipts/mail-limits.md",
};
/// `email.max_address_bytes`, from `docs/receipts/mail-limits.md`.
pub const EMAIL_MAX_ADDRESS_BYTES: Budget = Budget {
    key: "email.max_address_bytes",
    value: 254,
    receipt: "docs/receipts/mail-limits.md",
};
/// `email.max_compressed_rtf_bytes`, from `docs/receipts/mail-limits.md`.
pub const EMAIL_MAX_COMPRESSED_RTF_BYTES: Budget = Budget {
    key: "email.max_compressed_rtf_bytes",
    value: 2097152,
    receipt: "docs/receipts/mail-limits.md",
};
/// `email.max_header_bytes`, from `docs/receipts/mail-limits.md`.
pub const EMAIL_MAX_HEADER_BYTES: Budget = Budget {
    key: "email.max_header_bytes",
    value: 262144,
    receipt: "docs/receipts/mail-limits.md",
};
/// `email.max_header_continuations`, from `docs/receipts/mail-limits.md`.
pub const EMAIL_MAX_HEADER_CONTINUATIONS: Budget = Budget {
    key: "email.max_header_continuations",
    value: 128,
    receipt: "docs/receipts/mail-limits.md",
};
/// `email.max_html_depth`, from `docs/receipts/mail-limits.md`.
pub const EMAIL_MAX_HTML_DEPTH: Budget = Budget {
    key: "email.max_html_depth",
    value: 256,
    receipt: "docs/receipts/mail-limits.md",
};
/// `email.max_long_header_bytes`, from `docs/receipts/mail-limits.md`.
pub const EMAIL_MAX_LONG_HEADER_BYTES: Budget = Budget {
    key: "email.max_long_header_bytes",
    value: 16384,
    receipt: "docs/receipts/mail-limits.md",
};
/// `email.max_lookup_text_bytes`, from `docs/receipts/mail-limits.md`.
pub const EMAIL_MAX_LOOKUP_TEXT_BYTES: Budget = Budget {
    key: "email.max_lookup_text_bytes",
    value: 4194304,
    receipt: "docs/receipts/mail-limits.md",
};
/// `email.max_made_name_bytes`, from `docs/receipts/new-text.md`.
pub const EMAIL_MAX_MADE_NAME_BYTES: Budget = Budget {
    key: "email.max_made_name_bytes",
    value: 120,
    receipt: "docs/receipts/new-text.md",
};
/// `email.max_message_id_bytes`, from `docs/receipts/mail-limits.md`.
pub const EMAIL_MAX_MESSAGE_ID_BYTES: Budget = Budget {
    key: "email.max_message_id_bytes",
    value: 900,
    receipt: "docs/receipts/mail-limits.md",
};
/// `email.max_mime_parts`, from `docs/receipts/mail-limits.md`.
pub const EMAIL_MAX_MIME_PARTS: Budget = Budget {
    key: "email.max_mime_parts",
    value: 1000,
    receipt: "docs/receipts/mail-limits.md",
};
/// `email.max_quote_marks`, from `docs/receipts/mail-limits.md`.
pub const EMAIL_MAX_QUOTE_MARKS: Budget = Budget {
    key: "email.max_quote_marks",
    value: 16,
    receipt: "docs/receipts/mail-limits.md",
};
/// `email.max_references`, from `docs/receipts/mail-limits.md`.
pub const EMAIL_MAX_REFERENCES: Budget = Budget {
    key: "email.max_references",
    value: 100,
    receipt: "docs/receipts/mail-limits.md",
};
/// `email.max_subject_chars`, from `docs/receipts/mail-limits.md`.
pub const EMAIL_MAX_SUBJECT_CHARS: Budget = Budget {
    key: "email.max_subject_chars",
    value: 2000,
    receipt: "docs/receipts/mail-limits.md",
};
/// `email.max_table_span`, from `docs/receipts/mail-limits.md`.
pub const EMAIL_MAX_TABLE_SPAN: Budget = Budget {
    key: "email.max_table_span",
    value: 16,
    receipt: "docs/receipts/mail-limits.md",
};
/// `email.max_unpacked_bytes`, from `docs/receipts/mail-limits.md`.
pub const EMAIL_MAX_UNPACKED_BYTES: Budget = Budget {
    key: "email.max_unpacked_bytes",
    value: 67108864,
    receipt: "docs/receipts/mail-limits.md",
};
/// `email.signature.max_lines`, from `docs/receipts/new-text.md`.
pub const EMAIL_SIGNATURE_MAX_LINES: Budget = Budget {
    key: "email.signature.max_lines",
    value: 10,
    receipt: "docs/receipts/new-text.md",
};
/// `email.signature.sentence_words`, from `docs/receipts/new-text.md`.
pub const EMAIL_SIGNATURE_SENTENCE_WORDS: Budget = Budget {
    key: "email.signature.sentence_words",
    value: 5,
    receipt: "docs/receipts/new-text.md",
};
/// `email.stub.compared_bytes`, from `docs/receipts/new-text.md`.
pub const EMAIL_STUB_COMPARED_BYTES: Budget = Budget {
    key: "email.stub.compared_bytes",
    value: 131072,
    receipt: "docs/receipts/new-text.md",
};
/// `email.stub.length_factor`, from `docs/receipts/new-text.md`.
pub const EMAIL_STUB_LENGTH_FACTOR: Budget = Budget {
    key: "email.stub.length_factor",
    value: 4,
    receipt: "docs/receipts/new-text.md",
};
/// `email.stub.max_bytes`, from `docs/receipts/new-text.md`.
pub const EMAIL_STUB_MAX_BYTES: Budget = Budget {
    key: "email.stub.max_bytes",
    value: 1024,
    receipt: "docs/receipts/new-text.md",
};
/// `email.thanks_max_words`, from `docs/receipts/languages.md`.
pub const EMAIL_THANKS_MAX_WORDS: Budget = Budget {
    key: "email.thanks_max_words",
    value: 24,
    receipt: "docs/receipts/languages.md",
};
/// `embedding.max_answer_bytes`, from `docs/receipts/sorters.md`.
pub const EMBEDDING_MAX_ANSWER_BYTES: Budget = Budget {
    key: "embedding.max_answer_bytes",
    value: 8388608,
    receipt: "docs/receipts/sorters.md",
};
/// `embedding.max_dimensions`, from `docs/receipts/sorters.md`.
pub const EMBEDDING_MAX_DIMENSIONS: Budget = Budget {
    key: "embedding.max_dimensions",
    value: 4096,
    receipt: "docs/receipts/sorters.md",
};
/// `embedding.sort_timeout_seconds`, from `docs/receipts/sorters.md`.
pub const EMBEDDING_SORT_TIMEOUT_SECONDS: Budget = Budget {
    key: "embedding.sort_timeout_seconds",
    value: 8,
    receipt: "docs/receipts/sorters.md",
};
/// `embedding.suggest_timeout_seconds`, from `docs/receipts/sorters.md`.
pub const EMBEDDING_SUGGEST_TIMEOUT_SECONDS: Budget = Budget {
    key: "embedding.suggest_timeout_seconds",
    value: 2,
    receipt: "docs/receipts/sorters.md",
};
/// `embedding.texts_per_call`, from `docs/receipts/sorters.md`.
pub const EMBEDDING_TEXTS_PER_CALL: Budget = Budget {
    key: "embedding.texts_per_call",
    value: 32,
    receipt: "docs/receipts/sorters.md",
};
/// `engine.bytes_per_value`, from `docs/receipts/engine-limits.md`.
pub const ENGINE_BYTES_PER_VALUE: Budget = Budget {
    key: "engine.bytes_per_value",
    value: 24,
    receipt: "docs/receipts/engine-limits.md",
};
/// `engine.cached_source_bytes`, from `docs/receipts/scheduling.md`.
pub const ENGINE_CACHED_SOURCE_BYTES: Budget = Budget {
    key: "engine.cached_source_bytes",
    value: 8388608,
    receipt: "docs/receipts/scheduling.md",
};
/// `engine.capture_work_factor`, from `docs/receipts/engine-limits.md`.
pub const ENGINE_CAPTURE_WORK_FACTOR: Budget = Budget {
    key: "engine.capture_work_factor",
    value: 4,
    receipt: "docs/receipts/engine-limits.md",
};
/// `engine.max_runs_per_cause`, from `docs/receipts/engine-limits.md`.
pub const ENGINE_MAX_RUNS_PER_CAUSE: Budget = Budget {
    key: "engine.max_runs_per_cause",
    value: 200,
    receipt: "docs/receipts/engine-limits.md",
};
/// `engine.max_state_bytes`, from `docs/receipts/engine-limits.md`.
pub const ENGINE_MAX_STATE_BYTES: Budget = Budget {
    key: "engine.max_state_bytes",
    value: 67108864,
    receipt: "docs/receipts/engine-limits.md",
};
/// `engine.max_waits_per_run`, from `docs/receipts/engine-limits.md`.
pub const ENGINE_MAX_WAITS_PER_RUN: Budget = Budget {
    key: "engine.max_waits_per_run",
    value: 10000,
    receipt: "docs/receipts/engine-limits.md",
};
/// `engine.max_work_per_run`, from `docs/receipts/engine-limits.md`.
pub const ENGINE_MAX_WORK_PER_RUN: Budget = Budget {
    key: "engine.max_work_per_run",
    value: 200000000,
    receipt: "docs/receipts/engine-limits.md",
};
/// `engine.max_work_per_template`, from `docs/receipts/engine-limits.md`.
pub const ENGINE_MAX_WORK_PER_TEMPLATE: Budget = Budget {
    key: "engine.max_work_per_template",
    value: 20000000,
    receipt: "docs/receipts/engine-limits.md",
};
/// `engine.positions_per_word_boundary`, from `docs/receipts/engine-limits.md`.
pub const ENGINE_POSITIONS_PER_WORD_BOUNDARY: Budget = Budget {
    key: "engine.positions_per_word_boundary",
    value: 6,
    receipt: "docs/receipts/engine-limits.md",
};
/// `engine.work_per_allocation`, from `docs/receipts/engine-limits.md`.
pub const ENGINE_WORK_PER_ALLOCATION: Budget = Budget {
    key: "engine.work_per_allocation",
    value: 32,
    receipt: "docs/receipts/engine-limits.md",
};
/// `engine.work_per_folded_byte`, from `docs/receipts/engine-limits.md`.
pub const ENGINE_WORK_PER_FOLDED_BYTE: Budget = Budget {
    key: "engine.work_per_folded_byte",
    value: 8,
    receipt: "docs/receipts/engine-limits.md",
};
/// `engine.work_per_node`, from `docs/receipts/engine-limits.md`.
pub const ENGINE_WORK_PER_NODE: Budget = Budget {
    key: "engine.work_per_node",
    value: 8,
    receipt: "docs/receipts/engine-limits.md",
};
/// `engine.work_per_operation`, from `docs/receipts/engine-limits.md`.
pub const ENGINE_WORK_PER_OPERATION: Budget = Budget {
    key: "engine.work_per_operation",
    value: 4,
    receipt: "docs/receipts/engine-limits.md",
};
/// `engine.work_per_pattern_position`, from `docs/receipts/engine-limits.md`.
pub const ENGINE_WORK_PER_PATTERN_POSITION: Budget = Budget {
    key: "engine.work_per_pattern_position",
    value: 2,
    receipt: "docs/receipts/engine-limits.md",
};
/// `erasure.batch_bytes`, from `docs/receipts/retention.md`.
pub const ERASURE_BATCH_BYTES: Budget = Budget {
    key: "erasure.batch_bytes",
    value: 8388608,
    receipt: "docs/receipts/retention.md",
};
/// `erasure.batch_cases`, from `docs/receipts/retention.md`.
pub const ERASURE_BATCH_CASES: Budget = Budget {
    key: "erasure.batch_cases",
    value: 50,
    receipt: "docs/receipts/retention.md",
};
/// `erasure.checkpoint_milliseconds`, from `docs/receipts/retention.md`.
pub const ERASURE_CHECKPOINT_MILLISECONDS: Budget = Budget {
    key: "erasure.checkpoint_milliseconds",
    value: 500,
    receipt: "docs/receipts/retention.md",
};
/// `erasure.index_merge_pages`, from `docs/receipts/retention.md`.
pub const ERASURE_INDEX_MERGE_PAGES: Budget = Budget {
    key: "erasure.index_merge_pages",
    value: 200,
    receipt: "docs/receipts/retention.md",
};
/// `erasure.long_scrub_lease_seconds`, from `docs/receipts/retention.md`.
pub const ERASURE_LONG_SCRUB_LEASE_SECONDS: Budget = Budget {
    key: "erasure.long_scrub_lease_seconds",
    value: 3600,
    receipt: "docs/receipts/retention.md",
};
/// `erasure.rewrite_max_bytes`, from `docs/receipts/retention.md`.
pub const ERASURE_REWRITE_MAX_BYTES: Budget = Budget {
    key: "erasure.rewrite_max_bytes",
    value: 268435456,
    receipt: "docs/receipts/retention.md",
};
/// `field.max_per_mailbox`, from `docs/receipts/desk.md`.
pub const FIELD_MAX_PER_MAILBOX: Budget = Budget {
    key: "field.max_per_mailbox",
    value: 100,
    receipt: "docs/receipts/desk.md",
};
/// `field.max_text_chars`, from `docs/receipts/desk.md`.
pub const FIELD_MAX_TEXT_CHARS: Budget = Budget {
    key: "field.max_text_chars",
    value: 1000,
    receipt: "docs/receipts/desk.md",
};
/// `filing.batch_bytes`, from `docs/receipts/scheduling.md`.
pub const FILING_BATCH_BYTES: Budget = Budget {
    key: "filing.batch_bytes",
    value: 8388608,
    receipt: "docs/receipts/scheduling.md",
};
/// `filing.batch_messages`, from `docs/receipts/scheduling.md`.
pub const FILING_BATCH_MESSAGES: Budget = Budget {
    key: "filing.batch_messages",
    value: 256,
    receipt: "docs/receipts/scheduling.md",
};
/// `filing.commit_milliseconds`, from `docs/receipts/scheduling.md`.
pub const FILING_COMMIT_MILLISECONDS: Budget = Budget {
    key: "filing.commit_milliseconds",
    value: 100,
    receipt: "docs/receipts/scheduling.md",
};
/// `filing.linger_milliseconds`, from `docs/receipts/scheduling.md`.
pub const FILING_LINGER_MILLISECONDS: Budget = Budget {
    key: "filing.linger_milliseconds",
    value: 80,
    receipt: "docs/receipts/scheduling.md",
};
/// `filing.lull_milliseconds`, from `docs/receipts/scheduling.md`.
pub const FILING_LULL_MILLISECONDS: Budget = Budget {
    key: "filing.lull_milliseconds",
    value: 8,
    receipt: "docs/receipts/scheduling.md",
};
/// `filing.takeover_seconds`, from `docs/receipts/scheduling.md`.
pub const FILING_TAKEOVER_SECONDS: Budget = Budget {
    key: "filing.takeover_seconds",
    value: 2,
    receipt: "docs/receipts/scheduling.md",
};
/// `history.group_bytes`, from `docs/receipts/accounts.md`.
pub const HISTORY_GROUP_BYTES: Budget = Budget {
    key: "history.group_bytes",
    value: 8388608,
    receipt: "docs/receipts/accounts.md",
};
/// `history.group_messages`, from `docs/receipts/accounts.md`.
pub const HISTORY_GROUP_MESSAGES: Budget = Budget {
    key: "history.group_messages",
    value: 256,
    receipt: "docs/receipts/accounts.md",
};
/// `hook.max_body_bytes`, from `docs/receipts/calls.md`.
pub const HOOK_MAX_BODY_BYTES: Budget = Budget {
    key: "hook.max_body_bytes",
    value: 262144,
    receipt: "docs/receipts/calls.md",
};
/// `hook.max_candidates`, from `docs/receipts/calls.md`.
pub const HOOK_MAX_CANDIDATES: Budget = Budget {
    key: "hook.max_candidates",
    value: 1000,
    receipt: "docs/receipts/calls.md",
};
/// `hook.remembered_seconds`, from `docs/receipts/calls.md`.
pub const HOOK_REMEMBERED_SECONDS: Budget = Budget {
    key: "hook.remembered_seconds",
    value: 604800,
    receipt: "docs/receipts/calls.md",
};
/// `hook.tolerance_seconds`, from `docs/receipts/calls.md`.
pub const HOOK_TOLERANCE_SECONDS: Budget = Budget {
    key: "hook.tolerance_seconds",
    value: 300,
    receipt: "docs/receipts/calls.md",
};
/// `hours.max_shifts_per_day`, from `docs/receipts/desk.md`.
pub const HOURS_MAX_SHIFTS_PER_DAY: Budget = Budget {
    key: "hours.max_shifts_per_day",
    value: 24,
    receipt: "docs/receipts/desk.md",
};
/// `http.max_body_bytes`, from `docs/receipts/listeners.md`.
pub const HTTP_MAX_BODY_BYTES: Budget = Budget {
    key: "http.max_body_bytes",
    value: 8388608,
    receipt: "docs/receipts/listeners.md",
};
/// `http.max_buffered_bytes`, from `docs/receipts/listeners.md`.
pub const HTTP_MAX_BUFFERED_BYTES: Budget = Budget {
    key: "http.max_buffered_bytes",
    value: 33554432,
    receipt: "docs/receipts/listeners.md",
};
/// `http.max_connections`, from `docs/receipts/listeners.md`.
pub const HTTP_MAX_CONNECTIONS: Budget = Budget {
    key: "http.max_connections",
    value: 256,
    receipt: "docs/receipts/listeners.md",
};
/// `http.max_items`, from `docs/receipts/listeners.md`.
pub const HTTP_MAX_ITEMS: Budget = Budget {
    key: "http.max_items",
    value: 200000,
    receipt: "docs/receipts/listeners.md",
};
/// `http.max_sign_in_bytes`, from `docs/receipts/listeners.md`.
pub const HTTP_MAX_SIGN_IN_BYTES: Budget = Budget {
    key: "http.max_sign_in_bytes",
    value: 4096,
    receipt: "docs/receipts/listeners.md",
};
/// `http.request_seconds`, from `docs/receipts/listeners.md`.
pub const HTTP_REQUEST_SECONDS: Budget = Budget {
    key: "http.request_seconds",
    value: 30,
    receipt: "docs/receipts/listeners.md",
};
/// `http.unmetered_bytes`, from `docs/receipts/listeners.md`.
pub const HTTP_UNMETERED_BYTES: Budget = Budget {
    key: "http.unmetered_bytes",
    value: 131072,
    receipt: "docs/receipts/listeners.md",
};
/// `http.workers`, from `docs/receipts/listeners.md`.
pub const HTTP_WORKERS: Budget = Budget {
    key: "http.workers",
    value: 4,
    receipt: "docs/receipts/listeners.md",
};
/// `imap.command_seconds`, from `docs/receipts/accounts.md`.
pub const IMAP_COMMAND_SECONDS: Budget = Budget {
    key: "imap.command_seconds",
    value: 900,
    receipt: "docs/receipts/accounts.md",
};
/// `imap.connect_timeout_seconds`, from `docs/receipts/accounts.md`.
pub const IMAP_CONNECT_TIMEOUT_SECONDS: Budget = Budget {
    key: "imap.connect_timeout_seconds",
    value: 30,
    receipt: "docs/receipts/accounts.md",
};
/// `imap.idle_end_seconds`, from `docs/receipts/accounts.md`.
pub const IMAP_IDLE_END_SECONDS: Budget = Budget {
    key: "imap.idle_end_seconds",
    value: 10,
    receipt: "docs/receipts/accounts.md",
};
/// `imap.max_line_bytes`, from `docs/receipts/accounts.md`.
pub const IMAP_MAX_LINE_BYTES: Budget = Budget {
    key: "imap.max_line_bytes",
    value: 262144,
    receipt: "docs/receipts/accounts.md",
};
/// `imap.max_nesting`, from `docs/receipts/accounts.md`.
pub const IMAP_MAX_NESTING: Budget = Budget {
    key: "imap.max_nesting",
    value: 32,
    receipt: "docs/receipts/accounts.md",
};
/// `imap.miss_max_attempts`, from `docs/receipts/accounts.md`.
pub const IMAP_MISS_MAX_ATTEMPTS: Budget = Budget {
    key: "imap.miss_max_attempts",
    value: 13,
    receipt: "docs/receipts/accounts.md",
};
/// `imap.miss_retry_first_seconds`, from `docs/receipts/accounts.md`.
pub const IMAP_MISS_RETRY_FIRST_SECONDS: Budget = Budget {
    key: "imap.miss_retry_first_seconds",
    value: 60,
    receipt: "docs/receipts/accounts.md",
};
/// `imap.silence_seconds`, from `docs/receipts/accounts.md`.
pub const IMAP_SILENCE_SECONDS: Budget = Budget {
    key: "imap.silence_seconds",
    value: 60,
    receipt: "docs/receipts/accounts.md",
};
/// `import.batch_rows`, from `docs/receipts/customers.md`.
pub const IMPORT_BATCH_ROWS: Budget = Budget {
    key: "import.batch_rows",
    value: 200,
    receipt: "docs/receipts/customers.md",
};
/// `import.batch_tickets`, from `docs/receipts/customers.md`.
pub const IMPORT_BATCH_TICKETS: Budget = Budget {
    key: "import.batch_tickets",
    value: 20,
    receipt: "docs/receipts/customers.md",
};
/// `import.max_labels_shown`, from `docs/receipts/new-text.md`.
pub const IMPORT_MAX_LABELS_SHOWN: Budget = Budget {
    key: "import.max_labels_shown",
    value: 20,
    receipt: "docs/receipts/new-text.md",
};
/// `import.max_record_bytes`, from `docs/receipts/customers.md`.
pub const IMPORT_MAX_RECORD_BYTES: Budget = Budget {
    key: "import.max_record_bytes",
    value: 33554432,
    receipt: "docs/receipts/customers.md",
};
/// `index.batch_bytes`, from `docs/receipts/search.md`.
pub const INDEX_BATCH_BYTES: Budget = Budget {
    key: "index.batch_bytes",
    value: 4194304,
    receipt: "docs/receipts/search.md",
};
/// `index.batch_items`, from `docs/receipts/search.md`.
pub const INDEX_BATCH_ITEMS: Budget = Budget {
    key: "index.batch_items",
    value: 200,
    receipt: "docs/receipts/search.md",
};
/// `index.busy_items`, from `docs/receipts/search.md`.
pub const INDEX_BUSY_ITEMS: Budget = Budget {
    key: "index.busy_items",
    value: 50,
    receipt: "docs/receipts/search.md",
};
/// `index.busy_seconds`, from `docs/receipts/search.md`.
pub const INDEX_BUSY_SECONDS: Budget = Budget {
    key: "index.busy_seconds",
    value: 2,
    receipt: "docs/receipts/search.md",
};
/// `index.max_pause_milliseconds`, from `docs/receipts/search.md`.
pub const INDEX_MAX_PAUSE_MILLISECONDS: Budget = Budget {
    key: "index.max_pause_milliseconds",
    value: 3000,
    receipt: "docs/receipts/search.md",
};
/// `index.pause_factor`, from `docs/receipts/search.md`.
pub const INDEX_PAUSE_FACTOR: Budget = Budget {
    key: "index.pause_factor",
    value: 30,
    receipt: "docs/receipts/search.md",
};
/// `intake.backlog_poll_milliseconds`, from `docs/receipts/scheduling.md`.
pub const INTAKE_BACKLOG_POLL_MILLISECONDS: Budget = Budget {
    key: "intake.backlog_poll_milliseconds",
    value: 5,
    receipt: "docs/receipts/scheduling.md",
};
/// `intake.max_backlog`, from `docs/receipts/scheduling.md`.
pub const INTAKE_MAX_BACKLOG: Budget = Budget {
    key: "intake.max_backlog",
    value: 10000,
    receipt: "docs/receipts/scheduling.md",
};
/// `intake.max_delay_milliseconds`, from `docs/receipts/scheduling.md`.
pub const INTAKE_MAX_DELAY_MILLISECONDS: Budget = Budget {
    key: "intake.max_delay_milliseconds",
    value: 1000,
    receipt: "docs/receipts/scheduling.md",
};
/// `intake.slowing_backlog`, from `docs/receipts/scheduling.md`.
pub const INTAKE_SLOWING_BACKLOG: Budget = Budget {
    key: "intake.slowing_backlog",
    value: 1024,
    receipt: "docs/receipts/scheduling.md",
};
/// `job.lease_seconds`, from `docs/receipts/scheduling.md`.
pub const JOB_LEASE_SECONDS: Budget = Budget {
    key: "job.lease_seconds",
    value: 10,
    receipt: "docs/receipts/scheduling.md",
};
/// `job.retry_first_seconds`, from `docs/receipts/scheduling.md`.
pub const JOB_RETRY_FIRST_SECONDS: Budget = Budget {
    key: "job.retry_first_seconds",
    value: 2,
    receipt: "docs/receipts/scheduling.md",
};
/// `job.retry_max_seconds`, from `docs/receipts/scheduling.md`.
pub const JOB_RETRY_MAX_SECONDS: Budget = Budget {
    key: "job.retry_max_seconds",
    value: 300,
    receipt: "docs/receipts/scheduling.md",
};
/// `label.max_chars`, from `docs/receipts/desk.md`.
pub const LABEL_MAX_CHARS: Budget = Budget {
    key: "label.max_chars",
    value: 60,
    receipt: "docs/receipts/desk.md",
};
/// `list.default_items`, from `docs/receipts/reporting.md`.
pub const LIST_DEFAULT_ITEMS: Budget = Budget {
    key: "list.default_items",
    value: 50,
    receipt: "docs/receipts/reporting.md",
};
/// `list.few_cases`, from `docs/receipts/desk.md`.
pub const LIST_FEW_CASES: Budget = Budget {
    key: "list.few_cases",
    value: 2000,
    receipt: "docs/receipts/desk.md",
};
/// `list.max_items`, from `docs/receipts/reporting.md`.
pub const LIST_MAX_ITEMS: Budget = Budget {
    key: "list.max_items",
    value: 500,
    receipt: "docs/receipts/reporting.md",
};
/// `lsp.max_diagnostics`, from `docs/receipts/agents.md`.
pub const LSP_MAX_DIAGNOSTICS: Budget = Budget {
    key: "lsp.max_diagnostics",
    value: 200,
    receipt: "docs/receipts/agents.md",
};
/// `mailbox.max_profile_bytes`, from `docs/receipts/desk.md`.
pub const MAILBOX_MAX_PROFILE_BYTES: Budget = Budget {
    key: "mailbox.max_profile_bytes",
    value: 65536,
    receipt: "docs/receipts/desk.md",
};
/// `mcp.cache_milliseconds`, from `docs/receipts/agents.md`.
pub const MCP_CACHE_MILLISECONDS: Budget = Budget {
    key: "mcp.cache_milliseconds",
    value: 60000,
    receipt: "docs/receipts/agents.md",
};
/// `mcp.default_items`, from `docs/receipts/agents.md`.
pub const MCP_DEFAULT_ITEMS: Budget = Budget {
    key: "mcp.default_items",
    value: 20,
    receipt: "docs/receipts/agents.md",
};
/// `mcp.max_result_chars`, from `docs/receipts/agents.md`.
pub const MCP_MAX_RESULT_CHARS: Budget = Budget {
    key: "mcp.max_result_chars",
    value: 40000,
    receipt: "docs/receipts/agents.md",
};
/// `mcp.max_text_chars`, from `docs/receipts/agents.md`.
pub const MCP_MAX_TEXT_CHARS: Budget = Budget {
    key: "mcp.max_text_chars",
    value: 8000,
    receipt: "docs/receipts/agents.md",
};
/// `model.daily_tokens`, from `docs/receipts/calls.md`.
pub const MODEL_DAILY_TOKENS: Budget = Budget {
    key: "model.daily_tokens",
    value: 1000000,
    receipt: "docs/receipts/calls.md",
};
/// `model.max_asks`, from `docs/receipts/calls.md`.
pub const MODEL_MAX_ASKS: Budget = Budget {
    key: "model.max_asks",
    value: 2,
    receipt: "docs/receipts/calls.md",
};
/// `model.max_input_bytes`, from `docs/receipts/calls.md`.
pub const MODEL_MAX_INPUT_BYTES: Budget = Budget {
    key: "model.max_input_bytes",
    value: 16000,
    receipt: "docs/receipts/calls.md",
};
/// `model.max_output_tokens`, from `docs/receipts/calls.md`.
pub const MODEL_MAX_OUTPUT_TOKENS: Budget = Budget {
    key: "model.max_output_tokens",
    value: 600,
    receipt: "docs/receipts/calls.md",
};
/// `model.timeout_seconds`, from `docs/receipts/calls.md`.
pub const MODEL_TIMEOUT_SECONDS: Budget = Budget {
    key: "model.timeout_seconds",
    value: 120,
    receipt: "docs/receipts/calls.md",
};
/// `note.max_bytes`, from `docs/receipts/desk.md`.
pub const NOTE_MAX_BYTES: Budget = Budget {
    key: "note.max_bytes",
    value: 65536,
    receipt: "docs/receipts/desk.md",
};
/// `note.max_mentions`, from `docs/receipts/desk.md`.
pub const NOTE_MAX_MENTIONS: Budget = Budget {
    key: "note.max_mentions",
    value: 50,
    receipt: "docs/receipts/desk.md",
};
/// `notice.expiry_warning_seconds`, from `docs/receipts/sending.md`.
pub const NOTICE_EXPIRY_WARNING_SECONDS: Budget = Budget {
    key: "notice.expiry_warning_seconds",
    value: 86400,
    receipt: "docs/receipts/sending.md",
};
/// `notice.min_interval_seconds`, from `docs/receipts/sending.md`.
pub const NOTICE_MIN_INTERVAL_SECONDS: Budget = Budget {
    key: "notice.min_interval_seconds",
    value: 300,
    receipt: "docs/receipts/sending.md",
};
/// `oauth.max_answer_bytes`, from `docs/receipts/accounts.md`.
pub const OAUTH_MAX_ANSWER_BYTES: Budget = Budget {
    key: "oauth.max_answer_bytes",
    value: 262144,
    receipt: "docs/receipts/accounts.md",
};
/// `oauth.refresh_margin_seconds`, from `docs/receipts/accounts.md`.
pub const OAUTH_REFRESH_MARGIN_SECONDS: Budget = Budget {
    key: "oauth.refresh_margin_seconds",
    value: 120,
    receipt: "docs/receipts/accounts.md",
};
/// `oauth.timeout_seconds`, from `docs/receipts/accounts.md`.
pub const OAUTH_TIMEOUT_SECONDS: Budget = Budget {
    key: "oauth.timeout_seconds",
    value: 30,
    receipt: "docs/receipts/accounts.md",
};
/// `oauth.usual_interval_seconds`, from `docs/receipts/accounts.md`.
pub const OAUTH_USUAL_INTERVAL_SECONDS: Budget = Budget {
    key: "oauth.usual_interval_seconds",
    value: 5,
    receipt: "docs/receipts/accounts.md",
};
/// `oauth.usual_lifetime_seconds`, from `docs/receipts/accounts.md`.
pub const OAUTH_USUAL_LIFETIME_SECONDS: Budget = Budget {
    key: "oauth.usual_lifetime_seconds",
    value: 900,
    receipt: "docs/receipts/accounts.md",
};
/// `password.max_bytes`, from `docs/receipts/console.md`.
pub const PASSWORD_MAX_BYTES: Budget = Budget {
    key: "password.max_bytes",
    value: 1024,
    receipt: "docs/receipts/console.md",
};
/// `password.memory_kibibytes`, from `docs/receipts/console.md`.
pub const PASSWORD_MEMORY_KIBIBYTES: Budget = Budget {
    key: "password.memory_kibibytes",
    value: 19456,
    receipt: "docs/receipts/console.md",
};
/// `password.min_chars`, from `docs/receipts/console.md`.
pub const PASSWORD_MIN_CHARS: Budget = Budget {
    key: "password.min_chars",
    value: 12,
    receipt: "docs/receipts/console.md",
};
/// `password.passes`, from `docs/receipts/console.md`.
pub const PASSWORD_PASSES: Budget = Budget {
    key: "password.passes",
    value: 2,
    receipt: "docs/receipts/console.md",
};
/// `postgres.answer_seconds`, from `docs/receipts/postgres.md`.
pub const POSTGRES_ANSWER_SECONDS: Budget = Budget {
    key: "postgres.answer_seconds",
    value: 30,
    receipt: "docs/receipts/postgres.md",
};
/// `postgres.burst_bytes`, from `docs/receipts/postgres.md`.
pub const POSTGRES_BURST_BYTES: Budget = Budget {
    key: "postgres.burst_bytes",
    value: 1048576,
    receipt: "docs/receipts/postgres.md",
};
/// `postgres.burst_statements`, from `docs/receipts/postgres.md`.
pub const POSTGRES_BURST_STATEMENTS: Budget = Budget {
    key: "postgres.burst_statements",
    value: 256,
    receipt: "docs/receipts/postgres.md",
};
/// `postgres.close_milliseconds`, from `docs/receipts/postgres.md`.
pub const POSTGRES_CLOSE_MILLISECONDS: Budget = Budget {
    key: "postgres.close_milliseconds",
    value: 500,
    receipt: "docs/receipts/postgres.md",
};
/// `postgres.commit_milliseconds`, from `docs/receipts/postgres.md`.
pub const POSTGRES_COMMIT_MILLISECONDS: Budget = Budget {
    key: "postgres.commit_milliseconds",
    value: 500,
    receipt: "docs/receipts/postgres.md",
};
/// `postgres.connect_seconds`, from `docs/receipts/postgres.md`.
pub const POSTGRES_CONNECT_SECONDS: Budget = Budget {
    key: "postgres.connect_seconds",
    value: 5,
    receipt: "docs/receipts/postgres.md",
};
/// `postgres.idle_write_seconds`, from `docs/receipts/postgres.md`.
pub const POSTGRES_IDLE_WRITE_SECONDS: Budget = Budget {
    key: "postgres.idle_write_seconds",
    value: 20,
    receipt: "docs/receipts/postgres.md",
};
/// `postgres.linger_milliseconds`, from `docs/receipts/postgres.md`.
pub const POSTGRES_LINGER_MILLISECONDS: Budget = Budget {
    key: "postgres.linger_milliseconds",
    value: 500,
    receipt: "docs/receipts/postgres.md",
};
/// `postgres.lull_milliseconds`, from `docs/receipts/postgres.md`.
pub const POSTGRES_LULL_MILLISECONDS: Budget = Budget {
    key: "postgres.lull_milliseconds",
    value: 50,
    receipt: "docs/receipts/postgres.md",
};
/// `postgres.migration_seconds`, from `docs/receipts/postgres.md`.
pub const POSTGRES_MIGRATION_SECONDS: Budget = Budget {
    key: "postgres.migration_seconds",
    value: 3600,
    receipt: "docs/receipts/postgres.md",
};
/// `postgres.min_major_version`, from `docs/receipts/postgres.md`.
pub const POSTGRES_MIN_MAJOR_VERSION: Budget = Budget {
    key: "postgres.min_major_version",
    value: 15,
    receipt: "docs/receipts/postgres.md",
};
/// `postgres.poll_milliseconds`, from `docs/receipts/postgres.md`.
pub const POSTGRES_POLL_MILLISECONDS: Budget = Budget {
    key: "postgres.poll_milliseconds",
    value: 1000,
    receipt: "docs/receipts/postgres.md",
};
/// `postgres.recipient_readers`, from `docs/receipts/postgres.md`.
pub const POSTGRES_RECIPIENT_READERS: Budget = Budget {
    key: "postgres.recipient_readers",
    value: 4,
    receipt: "docs/receipts/postgres.md",
};
/// `postgres.silence_seconds`, from `docs/receipts/postgres.md`.
pub const POSTGRES_SILENCE_SECONDS: Budget = Budget {
    key: "postgres.silence_seconds",
    value: 10,
    receipt: "docs/receipts/postgres.md",
};
/// `postgres.standby_seconds`, from `docs/receipts/postgres.md`.
pub const POSTGRES_STANDBY_SECONDS: Budget = Budget {
    key: "postgres.standby_seconds",
    value: 5,
    receipt: "docs/receipts/postgres.md",
};
/// `prover.days_searched`, from `docs/receipts/prover-limits.md`.
pub const PROVER_DAYS_SEARCHED: Budget = Budget {
    key: "prover.days_searched",
    value: 7,
    receipt: "docs/receipts/prover-limits.md",
};
/// `prover.max_alternatives`, from `docs/receipts/prover-limits.md`.
pub const PROVER_MAX_ALTERNATIVES: Budget = Budget {
    key: "prover.max_alternatives",
    value: 256,
    receipt: "docs/receipts/prover-limits.md",
};
/// `prover.max_evaluations`, from `docs/receipts/prover-limits.md`.
pub const PROVER_MAX_EVALUATIONS: Budget = Budget {
    key: "prover.max_evaluations",
    value: 3000000,
    receipt: "docs/receipts/prover-limits.md",
};
/// `prover.max_formula_parts`, from `docs/receipts/prover-limits.md`.
pub const PROVER_MAX_FORMULA_PARTS: Budget = Budget {
    key: "prover.max_formula_parts",
    value: 3000000,
    receipt: "docs/receipts/prover-limits.md",
};
/// `prover.max_list_items`, from `docs/receipts/prover-limits.md`.
pub const PROVER_MAX_LIST_ITEMS: Budget = Budget {
    key: "prover.max_list_items",
    value: 256,
    receipt: "docs/receipts/prover-limits.md",
};
/// `prover.max_replays_per_question`, from `docs/receipts/prover-limits.md`.
pub const PROVER_MAX_REPLAYS_PER_QUESTION: Budget = Budget {
    key: "prover.max_replays_per_question",
    value: 8,
    receipt: "docs/receipts/prover-limits.md",
};
/// `prover.max_work_per_desk`, from `docs/receipts/prover-limits.md`.
pub const PROVER_MAX_WORK_PER_DESK: Budget = Budget {
    key: "prover.max_work_per_desk",
    value: 400000000,
    receipt: "docs/receipts/prover-limits.md",
};
/// `prover.max_work_per_question`, from `docs/receipts/prover-limits.md`.
pub const PROVER_MAX_WORK_PER_QUESTION: Budget = Budget {
    key: "prover.max_work_per_question",
    value: 30000000,
    receipt: "docs/receipts/prover-limits.md",
};
/// `prover.work_per_conflict`, from `docs/receipts/prover-limits.md`.
pub const PROVER_WORK_PER_CONFLICT: Budget = Budget {
    key: "prover.work_per_conflict",
    value: 200,
    receipt: "docs/receipts/prover-limits.md",
};
/// `prover.work_per_state`, from `docs/receipts/prover-limits.md`.
pub const PROVER_WORK_PER_STATE: Budget = Budget {
    key: "prover.work_per_state",
    value: 40,
    receipt: "docs/receipts/prover-limits.md",
};
/// `rating.max_comment_chars`, from `docs/receipts/customers.md`.
pub const RATING_MAX_COMMENT_CHARS: Budget = Budget {
    key: "rating.max_comment_chars",
    value: 2000,
    receipt: "docs/receipts/customers.md",
};
/// `rating.max_form_bytes`, from `docs/receipts/customers.md`.
pub const RATING_MAX_FORM_BYTES: Budget = Budget {
    key: "rating.max_form_bytes",
    value: 32768,
    receipt: "docs/receipts/customers.md",
};
/// `rating.max_per_case`, from `docs/receipts/customers.md`.
pub const RATING_MAX_PER_CASE: Budget = Budget {
    key: "rating.max_per_case",
    value: 5,
    receipt: "docs/receipts/customers.md",
};
/// `rating.max_requests_per_minute`, from `docs/receipts/customers.md`.
pub const RATING_MAX_REQUESTS_PER_MINUTE: Budget = Budget {
    key: "rating.max_requests_per_minute",
    value: 60,
    receipt: "docs/receipts/customers.md",
};
/// `reencryption.batch_keys`, from `docs/receipts/retention.md`.
pub const REENCRYPTION_BATCH_KEYS: Budget = Budget {
    key: "reencryption.batch_keys",
    value: 200,
    receipt: "docs/receipts/retention.md",
};
/// `relay.connect_timeout_seconds`, from `docs/receipts/sending.md`.
pub const RELAY_CONNECT_TIMEOUT_SECONDS: Budget = Budget {
    key: "relay.connect_timeout_seconds",
    value: 30,
    receipt: "docs/receipts/sending.md",
};
/// `relay.data_timeout_seconds`, from `docs/receipts/sending.md`.
pub const RELAY_DATA_TIMEOUT_SECONDS: Budget = Budget {
    key: "relay.data_timeout_seconds",
    value: 600,
    receipt: "docs/receipts/sending.md",
};
/// `relay.reply_timeout_seconds`, from `docs/receipts/sending.md`.
pub const RELAY_REPLY_TIMEOUT_SECONDS: Budget = Budget {
    key: "relay.reply_timeout_seconds",
    value: 300,
    receipt: "docs/receipts/sending.md",
};
/// `report.max_diff_milliseconds`, from `docs/receipts/reporting.md`.
pub const REPORT_MAX_DIFF_MILLISECONDS: Budget = Budget {
    key: "report.max_diff_milliseconds",
    value: 1000,
    receipt: "docs/receipts/reporting.md",
};
/// `report.max_findings_shown`, from `docs/receipts/reporting.md`.
pub const REPORT_MAX_FINDINGS_SHOWN: Budget = Budget {
    key: "report.max_findings_shown",
    value: 20,
    receipt: "docs/receipts/reporting.md",
};
/// `report.max_graph_edge_rows`, from `docs/receipts/reporting.md`.
pub const REPORT_MAX_GRAPH_EDGE_ROWS: Budget = Budget {
    key: "report.max_graph_edge_rows",
    value: 3000,
    receipt: "docs/receipts/reporting.md",
};
/// `report.max_graph_nodes`, from `docs/receipts/reporting.md`.
pub const REPORT_MAX_GRAPH_NODES: Budget = Budget {
    key: "report.max_graph_nodes",
    value: 150,
    receipt: "docs/receipts/reporting.md",
};
/// `report.max_names_listed`, from `docs/receipts/reporting.md`.
pub const REPORT_MAX_NAMES_LISTED: Budget = Budget {
    key: "report.max_names_listed",
    value: 12,
    receipt: "docs/receipts/reporting.md",
};
/// `report.max_quoted_chars`, from `docs/receipts/reporting.md`.
pub const REPORT_MAX_QUOTED_CHARS: Budget = Budget {
    key: "report.max_quoted_chars",
    value: 120,
    receipt: "docs/receipts/reporting.md",
};
/// `report.max_trace_steps`, from `docs/receipts/reporting.md`.
pub const REPORT_MAX_TRACE_STEPS: Budget = Budget {
    key: "report.max_trace_steps",
    value: 1000,
    receipt: "docs/receipts/reporting.md",
};
/// `report.max_untangled_edge_rows`, from `docs/receipts/reporting.md`.
pub const REPORT_MAX_UNTANGLED_EDGE_ROWS: Budget = Budget {
    key: "report.max_untangled_edge_rows",
    value: 300,
    receipt: "docs/receipts/reporting.md",
};
/// `retention.interval_seconds`, from `docs/receipts/retention.md`.
pub const RETENTION_INTERVAL_SECONDS: Budget = Budget {
    key: "retention.interval_seconds",
    value: 3600,
    receipt: "docs/receipts/retention.md",
};
/// `retention.scrub_delay_seconds`, from `docs/receipts/retention.md`.
pub const RETENTION_SCRUB_DELAY_SECONDS: Budget = Budget {
    key: "retention.scrub_delay_seconds",
    value: 86400,
    receipt: "docs/receipts/retention.md",
};
/// `search.max_divided_word_chars`, from `docs/receipts/search.md`.
pub const SEARCH_MAX_DIVIDED_WORD_CHARS: Budget = Budget {
    key: "search.max_divided_word_chars",
    value: 40,
    receipt: "docs/receipts/search.md",
};
/// `search.max_examined_bytes`, from `docs/receipts/search.md`.
pub const SEARCH_MAX_EXAMINED_BYTES: Budget = Budget {
    key: "search.max_examined_bytes",
    value: 134217728,
    receipt: "docs/receipts/search.md",
};
/// `search.max_examined_items`, from `docs/receipts/search.md`.
pub const SEARCH_MAX_EXAMINED_ITEMS: Budget = Budget {
    key: "search.max_examined_items",
    value: 2000,
    receipt: "docs/receipts/search.md",
};
/// `search.max_query_chars`, from `docs/receipts/search.md`.
pub const SEARCH_MAX_QUERY_CHARS: Budget = Budget {
    key: "search.max_query_chars",
    value: 1000,
    receipt: "docs/receipts/search.md",
};
/// `search.max_terms`, from `docs/receipts/search.md`.
pub const SEARCH_MAX_TERMS: Budget = Budget {
    key: "search.max_terms",
    value: 30000,
    receipt: "docs/receipts/search.md",
};
/// `search.max_terms_with_parts`, from `docs/receipts/search.md`.
pub const SEARCH_MAX_TERMS_WITH_PARTS: Budget = Budget {
    key: "search.max_terms_with_parts",
    value: 60000,
    receipt: "docs/receipts/search.md",
};
/// `search.max_text_bytes`, from `docs/receipts/search.md`.
pub const SEARCH_MAX_TEXT_BYTES: Budget = Budget {
    key: "search.max_text_bytes",
    value: 524288,
    receipt: "docs/receipts/search.md",
};
/// `search.min_prefix_chars`, from `docs/receipts/search.md`.
pub const SEARCH_MIN_PREFIX_CHARS: Budget = Budget {
    key: "search.min_prefix_chars",
    value: 3,
    receipt: "docs/receipts/search.md",
};
/// `search.min_suffix_digits`, from `docs/receipts/search.md`.
pub const SEARCH_MIN_SUFFIX_DIGITS: Budget = Budget {
    key: "search.min_suffix_digits",
    value: 4,
    receipt: "docs/receipts/search.md",
};
/// `search.snippet_chars`, from `docs/receipts/search.md`.
pub const SEARCH_SNIPPET_CHARS: Budget = Budget {
    key: "search.snippet_chars",
    value: 110,
    receipt: "docs/receipts/search.md",
};
/// `search.snippet_lead_chars`, from `docs/receipts/search.md`.
pub const SEARCH_SNIPPET_LEAD_CHARS: Budget = Budget {
    key: "search.snippet_lead_chars",
    value: 30,
    receipt: "docs/receipts/search.md",
};
/// `search.term_bytes`, from `docs/receipts/search.md`.
pub const SEARCH_TERM_BYTES: Budget = Budget {
    key: "search.term_bytes",
    value: 6,
    receipt: "docs/receipts/search.md",
};
/// `secret.max_bytes`, from `docs/receipts/desk.md`.
pub const SECRET_MAX_BYTES: Budget = Budget {
    key: "secret.max_bytes",
    value: 16384,
    receipt: "docs/receipts/desk.md",
};
/// `send.give_up_seconds`, from `docs/receipts/sending.md`.
pub const SEND_GIVE_UP_SECONDS: Budget = Budget {
    key: "send.give_up_seconds",
    value: 345600,
    receipt: "docs/receipts/sending.md",
};
/// `send.lease_seconds`, from `docs/receipts/sending.md`.
pub const SEND_LEASE_SECONDS: Budget = Budget {
    key: "send.lease_seconds",
    value: 1800,
    receipt: "docs/receipts/sending.md",
};
/// `send.max_attachments`, from `docs/receipts/desk.md`.
pub const SEND_MAX_ATTACHMENTS: Budget = Budget {
    key: "send.max_attachments",
    value: 20,
    receipt: "docs/receipts/desk.md",
};
/// `send.max_attachment_bytes`, from `docs/receipts/desk.md`.
pub const SEND_MAX_ATTACHMENT_BYTES: Budget = Budget {
    key: "send.max_attachment_bytes",
    value: 18000000,
    receipt: "docs/receipts/desk.md",
};
/// `send.max_body_bytes`, from `docs/receipts/sending.md`.
pub const SEND_MAX_BODY_BYTES: Budget = Budget {
    key: "send.max_body_bytes",
    value: 1048576,
    receipt: "docs/receipts/sending.md",
};
/// `send.max_markdown_depth`, from `docs/receipts/sending.md`.
pub const SEND_MAX_MARKDOWN_DEPTH: Budget = Budget {
    key: "send.max_markdown_depth",
    value: 20,
    receipt: "docs/receipts/sending.md",
};
/// `send.max_quoted_bytes`, from `docs/receipts/desk.md`.
pub const SEND_MAX_QUOTED_BYTES: Budget = Budget {
    key: "send.max_quoted_bytes",
    value: 262144,
    receipt: "docs/receipts/desk.md",
};
/// `send.max_recipients_per_field`, from `docs/receipts/sending.md`.
pub const SEND_MAX_RECIPIENTS_PER_FIELD: Budget = Budget {
    key: "send.max_recipients_per_field",
    value: 50,
    receipt: "docs/receipts/sending.md",
};
/// `send.max_references_bytes`, from `docs/receipts/sending.md`.
pub const SEND_MAX_REFERENCES_BYTES: Budget = Budget {
    key: "send.max_references_bytes",
    value: 1500,
    receipt: "docs/receipts/sending.md",
};
/// `send.max_undo_seconds`, from `docs/receipts/sending.md`.
pub const SEND_MAX_UNDO_SECONDS: Budget = Budget {
    key: "send.max_undo_seconds",
    value: 120,
    receipt: "docs/receipts/sending.md",
};
/// `send.retry_first_seconds`, from `docs/receipts/sending.md`.
pub const SEND_RETRY_FIRST_SECONDS: Budget = Budget {
    key: "send.retry_first_seconds",
    value: 60,
    receipt: "docs/receipts/sending.md",
};
/// `send.retry_max_seconds`, from `docs/receipts/sending.md`.
pub const SEND_RETRY_MAX_SECONDS: Budget = Budget {
    key: "send.retry_max_seconds",
    value: 3600,
    receipt: "docs/receipts/sending.md",
};
/// `send.unattended_max_forwards_per_contact_per_day`, from `docs/receipts/calls.md`.
pub const SEND_UNATTENDED_MAX_FORWARDS_PER_CONTACT_PER_DAY: Budget = Budget {
    key: "send.unattended_max_forwards_per_contact_per_day",
    value: 500,
    receipt: "docs/receipts/calls.md",
};
/// `send.unattended_max_per_recipient_per_day`, from `docs/receipts/sending.md`.
pub const SEND_UNATTENDED_MAX_PER_RECIPIENT_PER_DAY: Budget = Budget {
    key: "send.unattended_max_per_recipient_per_day",
    value: 3,
    receipt: "docs/receipts/sending.md",
};
/// `send.undo_seconds`, from `docs/receipts/sending.md`.
pub const SEND_UNDO_SECONDS: Budget = Budget {
    key: "send.undo_seconds",
    value: 10,
    receipt: "docs/receipts/sending.md",
};
/// `serve.dispatch_workers`, from `docs/receipts/scheduling.md`.
pub const SERVE_DISPATCH_WORKERS: Budget = Budget {
    key: "serve.dispatch_workers",
    value: 3,
    receipt: "docs/receipts/scheduling.md",
};
/// `serve.inline_effects`, from `docs/receipts/scheduling.md`.
pub const SERVE_INLINE_EFFECTS: Budget = Budget {
    key: "serve.inline_effects",
    value: 16,
    receipt: "docs/receipts/scheduling.md",
};
/// `serve.inline_turns`, from `docs/receipts/scheduling.md`.
pub const SERVE_INLINE_TURNS: Budget = Budget {
    key: "serve.inline_turns",
    value: 32,
    receipt: "docs/receipts/scheduling.md",
};
/// `serve.inline_work`, from `docs/receipts/scheduling.md`.
pub const SERVE_INLINE_WORK: Budget = Budget {
    key: "serve.inline_work",
    value: 200000,
    receipt: "docs/receipts/scheduling.md",
};
/// `serve.max_group_messages`, from `docs/receipts/scheduling.md`.
pub const SERVE_MAX_GROUP_MESSAGES: Budget = Budget {
    key: "serve.max_group_messages",
    value: 64,
    receipt: "docs/receipts/scheduling.md",
};
/// `serve.notice_workers`, from `docs/receipts/scheduling.md`.
pub const SERVE_NOTICE_WORKERS: Budget = Budget {
    key: "serve.notice_workers",
    value: 1,
    receipt: "docs/receipts/scheduling.md",
};
/// `serve.poll_milliseconds`, from `docs/receipts/scheduling.md`.
pub const SERVE_POLL_MILLISECONDS: Budget = Budget {
    key: "serve.poll_milliseconds",
    value: 250,
    receipt: "docs/receipts/scheduling.md",
};
/// `serve.relay_workers`, from `docs/receipts/scheduling.md`.
pub const SERVE_RELAY_WORKERS: Budget = Budget {
    key: "serve.relay_workers",
    value: 5,
    receipt: "docs/receipts/scheduling.md",
};
/// `serve.retry_seconds`, from `docs/receipts/scheduling.md`.
pub const SERVE_RETRY_SECONDS: Budget = Budget {
    key: "serve.retry_seconds",
    value: 2,
    receipt: "docs/receipts/scheduling.md",
};
/// `serve.run_workers`, from `docs/receipts/scheduling.md`.
pub const SERVE_RUN_WORKERS: Budget = Budget {
    key: "serve.run_workers",
    value: 2,
    receipt: "docs/receipts/scheduling.md",
};
/// `serve.shutdown_seconds`, from `docs/receipts/scheduling.md`.
pub const SERVE_SHUTDOWN_SECONDS: Budget = Budget {
    key: "serve.shutdown_seconds",
    value: 30,
    receipt: "docs/receipts/scheduling.md",
};
/// `serve.sorting_workers`, from `docs/receipts/sorters.md`.
pub const SERVE_SORTING_WORKERS: Budget = Budget {
    key: "serve.sorting_workers",
    value: 4,
    receipt: "docs/receipts/sorters.md",
};
/// `serve.timer_workers`, from `docs/receipts/scheduling.md`.
pub const SERVE_TIMER_WORKERS: Budget = Budget {
    key: "serve.timer_workers",
    value: 1,
    receipt: "docs/receipts/scheduling.md",
};
/// `sign_in.first_wait_seconds`, from `docs/receipts/console.md`.
pub const SIGN_IN_FIRST_WAIT_SECONDS: Budget = Budget {
    key: "sign_in.first_wait_seconds",
    value: 5,
    receipt: "docs/receipts/console.md",
};
/// `sign_in.free_guesses`, from `docs/receipts/console.md`.
pub const SIGN_IN_FREE_GUESSES: Budget = Budget {
    key: "sign_in.free_guesses",
    value: 5,
    receipt: "docs/receipts/console.md",
};
/// `sign_in.invitation_seconds`, from `docs/receipts/console.md`.
pub const SIGN_IN_INVITATION_SECONDS: Budget = Budget {
    key: "sign_in.invitation_seconds",
    value: 604800,
    receipt: "docs/receipts/console.md",
};
/// `sign_in.max_wait_seconds`, from `docs/receipts/console.md`.
pub const SIGN_IN_MAX_WAIT_SECONDS: Budget = Budget {
    key: "sign_in.max_wait_seconds",
    value: 900,
    receipt: "docs/receipts/console.md",
};
/// `sign_in.memory_seconds`, from `docs/receipts/console.md`.
pub const SIGN_IN_MEMORY_SECONDS: Budget = Budget {
    key: "sign_in.memory_seconds",
    value: 86400,
    receipt: "docs/receipts/console.md",
};
/// `sign_in.provider_seconds`, from `docs/receipts/console.md`.
pub const SIGN_IN_PROVIDER_SECONDS: Budget = Budget {
    key: "sign_in.provider_seconds",
    value: 600,
    receipt: "docs/receipts/console.md",
};
/// `sign_in.recovery_codes`, from `docs/receipts/console.md`.
pub const SIGN_IN_RECOVERY_CODES: Budget = Budget {
    key: "sign_in.recovery_codes",
    value: 10,
    receipt: "docs/receipts/console.md",
};
/// `smtp.command_seconds`, from `docs/receipts/listeners.md`.
pub const SMTP_COMMAND_SECONDS: Budget = Budget {
    key: "smtp.command_seconds",
    value: 300,
    receipt: "docs/receipts/listeners.md",
};
/// `smtp.data_seconds`, from `docs/receipts/listeners.md`.
pub const SMTP_DATA_SECONDS: Budget = Budget {
    key: "smtp.data_seconds",
    value: 600,
    receipt: "docs/receipts/listeners.md",
};
/// `smtp.max_buffered_bytes`, from `docs/receipts/listeners.md`.
pub const SMTP_MAX_BUFFERED_BYTES: Budget = Budget {
    key: "smtp.max_buffered_bytes",
    value: 67108864,
    receipt: "docs/receipts/listeners.md",
};
/// `smtp.max_command_bytes`, from `docs/receipts/listeners.md`.
pub const SMTP_MAX_COMMAND_BYTES: Budget = Budget {
    key: "smtp.max_command_bytes",
    value: 2048,
    receipt: "docs/receipts/listeners.md",
};
/// `smtp.max_connections`, from `docs/receipts/listeners.md`.
pub const SMTP_MAX_CONNECTIONS: Budget = Budget {
    key: "smtp.max_connections",
    value: 256,
    receipt: "docs/receipts/listeners.md",
};
/// `smtp.max_errors`, from `docs/receipts/listeners.md`.
pub const SMTP_MAX_ERRORS: Budget = Budget {
    key: "smtp.max_errors",
    value: 20,
    receipt: "docs/receipts/listeners.md",
};
/// `smtp.max_line_bytes`, from `docs/receipts/listeners.md`.
pub const SMTP_MAX_LINE_BYTES: Budget = Budget {
    key: "smtp.max_line_bytes",
    value: 1048576,
    receipt: "docs/receipts/listeners.md",
};
/// `smtp.max_recipients`, from `docs/receipts/listeners.md`.
pub const SMTP_MAX_RECIPIENTS: Budget = Budget {
    key: "smtp.max_recipients",
    value: 100,
    receipt: "docs/receipts/listeners.md",
};
/// `smtp.recipient_memory_milliseconds`, from `docs/receipts/listeners.md`.
pub const SMTP_RECIPIENT_MEMORY_MILLISECONDS: Budget = Budget {
    key: "smtp.recipient_memory_milliseconds",
    value: 50,
    receipt: "docs/receipts/listeners.md",
};
/// `smtp.unmetered_bytes`, from `docs/receipts/listeners.md`.
pub const SMTP_UNMETERED_BYTES: Budget = Budget {
    key: "smtp.unmetered_bytes",
    value: 131072,
    receipt: "docs/receipts/listeners.md",
};
/// `sorter.cases_per_batch`, from `docs/receipts/sorters.md`.
pub const SORTER_CASES_PER_BATCH: Budget = Budget {
    key: "sorter.cases_per_batch",
    value: 50,
    receipt: "docs/receipts/sorters.md",
};
/// `sorter.checks_kept`, from `docs/receipts/sorters.md`.
pub const SORTER_CHECKS_KEPT: Budget = Budget {
    key: "sorter.checks_kept",
    value: 500,
    receipt: "docs/receipts/sorters.md",
};
/// `sorter.confidence_percent`, from `docs/receipts/sorters.md`.
pub const SORTER_CONFIDENCE_PERCENT: Budget = Budget {
    key: "sorter.confidence_percent",
    value: 95,
    receipt: "docs/receipts/sorters.md",
};
/// `sorter.confusions_shown`, from `docs/receipts/sorters.md`.
pub const SORTER_CONFUSIONS_SHOWN: Budget = Budget {
    key: "sorter.confusions_shown",
    value: 10,
    receipt: "docs/receipts/sorters.md",
};
/// `sorter.contradiction_odds`, from `docs/receipts/sorters.md`.
pub const SORTER_CONTRADICTION_ODDS: Budget = Budget {
    key: "sorter.contradiction_odds",
    value: 1000,
    receipt: "docs/receipts/sorters.md",
};
/// `sorter.examples_per_batch`, from `docs/receipts/sorters.md`.
pub const SORTER_EXAMPLES_PER_BATCH: Budget = Budget {
    key: "sorter.examples_per_batch",
    value: 100,
    receipt: "docs/receipts/sorters.md",
};
/// `sorter.few_examples`, from `docs/receipts/sorters.md`.
pub const SORTER_FEW_EXAMPLES: Budget = Budget {
    key: "sorter.few_examples",
    value: 200,
    receipt: "docs/receipts/sorters.md",
};
/// `sorter.max_added_words`, from `docs/receipts/sorters.md`.
pub const SORTER_MAX_ADDED_WORDS: Budget = Budget {
    key: "sorter.max_added_words",
    value: 25,
    receipt: "docs/receipts/sorters.md",
};
/// `sorter.max_answers`, from `docs/receipts/sorters.md`.
pub const SORTER_MAX_ANSWERS: Budget = Budget {
    key: "sorter.max_answers",
    value: 250,
    receipt: "docs/receipts/sorters.md",
};
/// `sorter.max_examples`, from `docs/receipts/sorters.md`.
pub const SORTER_MAX_EXAMPLES: Budget = Budget {
    key: "sorter.max_examples",
    value: 20000,
    receipt: "docs/receipts/sorters.md",
};
/// `sorter.max_features`, from `docs/receipts/sorters.md`.
pub const SORTER_MAX_FEATURES: Budget = Budget {
    key: "sorter.max_features",
    value: 150000,
    receipt: "docs/receipts/sorters.md",
};
/// `sorter.max_text_bytes`, from `docs/receipts/sorters.md`.
pub const SORTER_MAX_TEXT_BYTES: Budget = Budget {
    key: "sorter.max_text_bytes",
    value: 1500,
    receipt: "docs/receipts/sorters.md",
};
/// `sorter.max_weights`, from `docs/receipts/sorters.md`.
pub const SORTER_MAX_WEIGHTS: Budget = Budget {
    key: "sorter.max_weights",
    value: 5000000,
    receipt: "docs/receipts/sorters.md",
};
/// `sorter.max_wrong_percent`, from `docs/receipts/sorters.md`.
pub const SORTER_MAX_WRONG_PERCENT: Budget = Budget {
    key: "sorter.max_wrong_percent",
    value: 20,
    receipt: "docs/receipts/sorters.md",
};
/// `sorter.min_kept_percent`, from `docs/receipts/sorters.md`.
pub const SORTER_MIN_KEPT_PERCENT: Budget = Budget {
    key: "sorter.min_kept_percent",
    value: 66,
    receipt: "docs/receipts/sorters.md",
};
/// `sorter.min_other_examples`, from `docs/receipts/sorters.md`.
pub const SORTER_MIN_OTHER_EXAMPLES: Budget = Budget {
    key: "sorter.min_other_examples",
    value: 30,
    receipt: "docs/receipts/sorters.md",
};
/// `sorter.min_other_percent`, from `docs/receipts/sorters.md`.
pub const SORTER_MIN_OTHER_PERCENT: Budget = Budget {
    key: "sorter.min_other_percent",
    value: 5,
    receipt: "docs/receipts/sorters.md",
};
/// `sorter.repeat_seconds`, from `docs/receipts/sorters.md`.
pub const SORTER_REPEAT_SECONDS: Budget = Budget {
    key: "sorter.repeat_seconds",
    value: 604800,
    receipt: "docs/receipts/sorters.md",
};
/// `sorter.retrain_seconds`, from `docs/receipts/sorters.md`.
pub const SORTER_RETRAIN_SECONDS: Budget = Budget {
    key: "sorter.retrain_seconds",
    value: 600,
    receipt: "docs/receipts/sorters.md",
};
/// `sorter.spot_check_percent`, from `docs/receipts/sorters.md`.
pub const SORTER_SPOT_CHECK_PERCENT: Budget = Budget {
    key: "sorter.spot_check_percent",
    value: 5,
    receipt: "docs/receipts/sorters.md",
};
/// `sorter.suggestions`, from `docs/receipts/sorters.md`.
pub const SORTER_SUGGESTIONS: Budget = Budget {
    key: "sorter.suggestions",
    value: 3,
    receipt: "docs/receipts/sorters.md",
};
/// `sorter.training_lease_seconds`, from `docs/receipts/sorters.md`.
pub const SORTER_TRAINING_LEASE_SECONDS: Budget = Budget {
    key: "sorter.training_lease_seconds",
    value: 300,
    receipt: "docs/receipts/sorters.md",
};
/// `sorter.wrong_at_most_percent`, from `docs/receipts/sorters.md`.
pub const SORTER_WRONG_AT_MOST_PERCENT: Budget = Budget {
    key: "sorter.wrong_at_most_percent",
    value: 2,
    receipt: "docs/receipts/sorters.md",
};
/// `source.max_depth`, from `docs/receipts/source-limits.md`.
pub const SOURCE_MAX_DEPTH: Budget = Budget {
    key: "source.max_depth",
    value: 64,
    receipt: "docs/receipts/source-limits.md",
};
/// `source.max_pattern_bytes`, from `docs/receipts/source-limits.md`.
pub const SOURCE_MAX_PATTERN_BYTES: Budget = Budget {
    key: "source.max_pattern_bytes",
    value: 16777216,
    receipt: "docs/receipts/source-limits.md",
};
/// `source.pattern_class_bytes`, from `docs/receipts/source-limits.md`.
pub const SOURCE_PATTERN_CLASS_BYTES: Budget = Budget {
    key: "source.pattern_class_bytes",
    value: 8192,
    receipt: "docs/receipts/source-limits.md",
};
/// `source.pattern_text_bytes`, from `docs/receipts/source-limits.md`.
pub const SOURCE_PATTERN_TEXT_BYTES: Budget = Budget {
    key: "source.pattern_text_bytes",
    value: 48,
    receipt: "docs/receipts/source-limits.md",
};
/// `source.schema_part_bytes`, from `docs/receipts/source-limits.md`.
pub const SOURCE_SCHEMA_PART_BYTES: Budget = Budget {
    key: "source.schema_part_bytes",
    value: 32,
    receipt: "docs/receipts/source-limits.md",
};
/// `store.busy_seconds`, from `docs/receipts/scheduling.md`.
pub const STORE_BUSY_SECONDS: Budget = Budget {
    key: "store.busy_seconds",
    value: 10,
    receipt: "docs/receipts/scheduling.md",
};
/// `store.cached_statements`, from `docs/receipts/scheduling.md`.
pub const STORE_CACHED_STATEMENTS: Budget = Budget {
    key: "store.cached_statements",
    value: 256,
    receipt: "docs/receipts/scheduling.md",
};
/// `store.checkpoint_pages`, from `docs/receipts/scheduling.md`.
pub const STORE_CHECKPOINT_PAGES: Budget = Budget {
    key: "store.checkpoint_pages",
    value: 16000,
    receipt: "docs/receipts/scheduling.md",
};
/// `store.failure_memory_seconds`, from `docs/receipts/scheduling.md`.
pub const STORE_FAILURE_MEMORY_SECONDS: Budget = Budget {
    key: "store.failure_memory_seconds",
    value: 30,
    receipt: "docs/receipts/scheduling.md",
};
/// `store.lock_poll_microseconds`, from `docs/receipts/scheduling.md`.
pub const STORE_LOCK_POLL_MICROSECONDS: Budget = Budget {
    key: "store.lock_poll_microseconds",
    value: 100,
    receipt: "docs/receipts/scheduling.md",
};
/// `store.remembered_lookups`, from `docs/receipts/scheduling.md`.
pub const STORE_REMEMBERED_LOOKUPS: Budget = Budget {
    key: "store.remembered_lookups",
    value: 4096,
    receipt: "docs/receipts/scheduling.md",
};
/// `store.room_probe_bytes`, from `docs/receipts/scheduling.md`.
pub const STORE_ROOM_PROBE_BYTES: Budget = Budget {
    key: "store.room_probe_bytes",
    value: 262144,
    receipt: "docs/receipts/scheduling.md",
};
/// `store.turnstile_poll_milliseconds`, from `docs/receipts/scheduling.md`.
pub const STORE_TURNSTILE_POLL_MILLISECONDS: Budget = Budget {
    key: "store.turnstile_poll_milliseconds",
    value: 1,
    receipt: "docs/receipts/scheduling.md",
};
/// `store.writer_cache_bytes`, from `docs/receipts/scheduling.md`.
pub const STORE_WRITER_CACHE_BYTES: Budget = Budget {
    key: "store.writer_cache_bytes",
    value: 8388608,
    receipt: "docs/receipts/scheduling.md",
};
/// `subscription.hour`, from `docs/receipts/search.md`.
pub const SUBSCRIPTION_HOUR: Budget = Budget {
    key: "subscription.hour",
    value: 7,
    receipt: "docs/receipts/search.md",
};
/// `target.max_seconds`, from `docs/receipts/customers.md`.
pub const TARGET_MAX_SECONDS: Budget = Budget {
    key: "target.max_seconds",
    value: 8640000,
    receipt: "docs/receipts/customers.md",
};
/// `target.near_seconds`, from `docs/receipts/customers.md`.
pub const TARGET_NEAR_SECONDS: Budget = Budget {
    key: "target.near_seconds",
    value: 3600,
    receipt: "docs/receipts/customers.md",
};
/// `task.max_title_chars`, from `docs/receipts/desk.md`.
pub const TASK_MAX_TITLE_CHARS: Budget = Budget {
    key: "task.max_title_chars",
    value: 300,
    receipt: "docs/receipts/desk.md",
};
/// `user.max_name_chars`, from `docs/receipts/sending.md`.
pub const USER_MAX_NAME_CHARS: Budget = Budget {
    key: "user.max_name_chars",
    value: 100,
    receipt: "docs/receipts/sending.md",
};
/// `view.max_counted_hits`, from `docs/receipts/search.md`.
pub const VIEW_MAX_COUNTED_HITS: Budget = Budget {
    key: "view.max_counted_hits",
    value: 100,
    receipt: "docs/receipts/search.md",
};
/// `view.max_name_chars`, from `docs/receipts/search.md`.
pub const VIEW_MAX_NAME_CHARS: Budget = Budget {
    key: "view.max_name_chars",
    value: 60,
    receipt: "docs/receipts/search.md",
};
/// `view.max_per_owner`, from `docs/receipts/search.md`.
pub const VIEW_MAX_PER_OWNER: Budget = Budget {
    key: "view.max_per_owner",
    value: 20,
    receipt: "docs/receipts/search.md",
};
/// `workflow.budget_unit_is_instance`, from `docs/receipts/workflow-budget.md`.
pub const WORKFLOW_BUDGET_UNIT_IS_INSTANCE: Budget = Budget {
    key: "workflow.budget_unit_is_instance",
    value: 1,
    receipt: "docs/receipts/workflow-budget.md",
};
/// `workflow.free.subrequest_budget_per_instance`, from `docs/receipts/workflow-budget.md`.
pub const WORKFLOW_FREE_SUBREQUEST_BUDGET_PER_INSTANCE: Budget = Budget {
    key: "workflow.free.subrequest_budget_per_instance",
    value: 1000,
    receipt: "docs/receipts/workflow-budget.md",
};
/// `workflow.paid.subrequest_budget_per_instance`, from `docs/receipts/workflow-budget.md`.
pub const WORKFLOW_PAID_SUBREQUEST_BUDGET_PER_INSTANCE: Budget = Budget {
    key: "workflow.paid.subrequest_budget_per_instance",
    value: 10000,
    receipt: "docs/receipts/workflow-budget.md",
};
/// `work.batch_items`, from `docs/receipts/scheduling.md`.
pub const WORK_BATCH_ITEMS: Budget = Budget {
    key: "work.batch_items",
    value: 100,
    receipt: "docs/receipts/scheduling.md",
};

/// Every budget, in key order.
pub const ALL: &[Budget] = &[
    ACCOUNT_CLOCK_SKEW_SECONDS,
    ACCOUNT_HEARTBEAT_MILLISECONDS,
    ACCOUNT_MAX_CERTIFICATES_BYTES,
    ACCOUNT_MAX_HELD,
    ACCOUNT_MAX_MARKS,
    ACCOUNT_MAX_SETTING_BYTES,
    ACCOUNT_OUTAGE_NOTICE_SECONDS,
    ACCOUNT_POLL_SECONDS,
    ACCOUNT_REFUSED_FIRST_SECONDS,
    ACCOUNT_REFUSED_MAX_SECONDS,
    ACCOUNT_RENEW_SECONDS,
    ACCOUNT_RETRY_FIRST_SECONDS,
    ACCOUNT_RETRY_MAX_SECONDS,
    ACCOUNT_SIGN_IN_TURN_SECONDS,
    ACCOUNT_THROTTLED_SECONDS,
    ACCOUNT_TRANSIT_SECONDS,
    APPROVAL_MAX_BYTES,
    APPROVAL_MAX_COMPARED,
    APPROVAL_SEND_EXPIRY_SECONDS,
    AUTHZ_CHECK_MAX_QUERIES,
    BACKTEST_DEFAULT_MESSAGES,
    BACKTEST_MAX_MESSAGES,
    BREAKER_BOUNCE_MAX_PERCENT,
    BREAKER_BOUNCE_MIN_RECIPIENTS,
    BREAKER_BOUNCE_WINDOW_SECONDS,
    BREAKER_CLOCK_SKEW_SECONDS,
    BREAKER_DROP_BATCH_SENDS,
    BREAKER_RECHECK_SECONDS,
    BREAKER_VOLUME_MAX_RECIPIENTS,
    BREAKER_VOLUME_WINDOW_SECONDS,
    BUTLER_STEP_COST_MAX_CASE_ASSIGN,
    BUTLER_STEP_COST_MAX_CASE_CLOSE,
    BUTLER_STEP_COST_MAX_DRAFT,
    BUTLER_STEP_COST_MAX_LOOKUP,
    BUTLER_STEP_COST_MAX_SEND_PROPOSE,
    BUTLER_V2_STEP_COST_MAX_APPROVAL_REQUEST,
    BUTLER_V2_STEP_COST_MAX_ARCHIVE,
    BUTLER_V2_STEP_COST_MAX_CASE_NOTE,
    BUTLER_V2_STEP_COST_MAX_CASE_SNOOZE,
    BUTLER_V2_STEP_COST_MAX_CASE_STAY_CLOSED,
    BUTLER_V2_STEP_COST_MAX_CASE_TASK,
    BUTLER_V2_STEP_COST_MAX_CASE_UNASSIGN,
    BUTLER_V2_STEP_COST_MAX_CASE_UPSERT,
    BUTLER_V2_STEP_COST_MAX_CONNECTOR_CALL,
    BUTLER_V2_STEP_COST_MAX_LABEL,
    BUTLER_V2_STEP_COST_MAX_LLM,
    BUTLER_V2_STEP_COST_MAX_MAIL_FORWARD,
    BUTLER_V2_STEP_COST_MAX_QUARANTINE,
    BUTLER_V2_STEP_COST_MAX_ROUTE,
    BUTLER_V2_STEP_COST_MAX_SORT,
    BUTLER_V2_STEP_COST_MAX_SORTER_DRAFT,
    BUTLER_V2_STEP_COST_MAX_TEMPLATE_RENDER,
    BUTLER_V2_STEP_COST_MAX_WAIT_UNTIL,
    CALL_CONNECT_SECONDS,
    CALL_MAX_ANSWER_BYTES,
    CALL_MAX_ATTEMPTS,
    CALL_MAX_AT_ONCE_PER_SERVICE,
    CALL_MAX_REQUEST_BYTES,
    CALL_MAX_SHOWN_BYTES,
    CALL_MAX_TIMEOUT_SECONDS,
    CALL_MIN_SECRET_PART_BYTES,
    CALL_RETRY_FIRST_SECONDS,
    CALL_RETRY_MAX_SECONDS,
    CALL_TIMEOUT_SECONDS,
    CALL_TOKEN_MARGIN_SECONDS,
    CALL_TOKEN_SECONDS,
    CASE_MAX_LABELS,
    CASE_MAX_TASKS,
    CLOCK_JUMP_SECONDS,
    CLOCK_SETTLE_SECONDS,
    CLOCK_TOLERANCE_SECONDS,
    COMPANY_MAX_DOMAINS,
    CONSOLE_AUTOSAVE_MILLISECONDS,
    CONSOLE_CARDS_PER_PAGE,
    CONSOLE_EVENTS_PER_PAGE,
    CONSOLE_HTML_FREE_STEPS,
    CONSOLE_HTML_STEPS_PER_BYTE,
    CONSOLE_HTML_TRIAL_CHUNK_BYTES,
    CONSOLE_KEY_PAUSE_MILLISECONDS,
    CONSOLE_LOOKS_BYTES,
    CONSOLE_MAX_ATTRIBUTES_PER_TAG,
    CONSOLE_MAX_COUNTED,
    CONSOLE_MAX_FORM_BYTES,
    CONSOLE_MAX_FORM_ROWS,
    CONSOLE_MAX_HTML_BYTES,
    CONSOLE_MAX_HTML_TAG_BYTES,
    CONSOLE_MAX_INLINE_IMAGE_BYTES,
    CONSOLE_MAX_LABELS,
    CONSOLE_MAX_OTHER_CASES,
    CONSOLE_MAX_TEXT_CHARS,
    CONSOLE_MAX_THUMBNAILS,
    CONSOLE_POLL_SECONDS,
    CONSOLE_PRESENCE_POLL_SECONDS,
    CONSOLE_PRESENCE_SECONDS,
    CONSOLE_PREVIEW_BYTES_PER_PAGE,
    CONSOLE_PREVIEW_CHARS,
    CONSOLE_PREVIEW_READ_CHARS,
    CONSOLE_ROWS_PER_PAGE,
    CONSOLE_RUN_POLL_MILLISECONDS,
    CONSOLE_RUN_WAIT_SECONDS,
    CONSOLE_SESSION_SECONDS,
    CONSOLE_TROUBLE_SECONDS,
    CONSOLE_WORD_MILLISECONDS,
    CSV_HEADER_SEARCH_BYTES,
    CSV_MAX_ROW_BYTES,
    CUSTOMER_MAX_ADDRESSES,
    CUSTOMER_MAX_COUNTED_CASES,
    CUSTOMER_MAX_NAME_CHARS,
    CUSTOMER_UPGRADE_BATCH,
    D1_MAX_ROW_BYTES,
    DOCTOR_INDEX_LAG_SECONDS,
    DOCTOR_QUICK_AUDIT_ENTRIES,
    DOCTOR_RECENT_SECONDS,
    DOCTOR_SENDING_SECONDS,
    DOCUMENT_MAX_FILES,
    DOCUMENT_MAX_NAME_CHARS,
    DOCUMENT_MAX_TOTAL_BYTES,
    DRAFT_MAX_BYTES,
    DRAFT_MAX_PER_USER,
    DRAFT_MEMORY_SECONDS,
    EMAIL_CHARSET_SAMPLE_BYTES,
    EMAIL_DATE_MAX_AHEAD_SECONDS,
    EMAIL_DATE_MAX_BEHIND_SECONDS,
    EMAIL_EXCERPT_BYTES_PER_CHAR,
    EMAIL_HISTORY_LOOKAHEAD_LINES,
    EMAIL_HISTORY_MAX_LABEL_CHARS,
    EMAIL_HISTORY_MAX_MESSAGE_BYTES,
    EMAIL_HISTORY_MAX_OPENING_BYTES,
    EMAIL_HISTORY_MESSAGES,
    EMAIL_HISTORY_START_LETTERS,
    EMAIL_HISTORY_TEXT_BYTES,
    EMAIL_HISTORY_WINDOW_LETTERS,
    EMAIL_ICON_MAX_PIXELS,
    EMAIL_INBOUND_MAX_BYTES,
    EMAIL_LANGUAGE_MIN_CONFIDENCE_PERCENT,
    EMAIL_LANGUAGE_MIN_LETTERS,
    EMAIL_LANGUAGE_SAMPLE_BYTES,
    EMAIL_LOGO_MAX_BYTES,
    EMAIL_LOGO_MAX_HEIGHT_PIXELS,
    EMAIL_LOGO_MAX_WIDTH_PIXELS,
    EMAIL_LOGO_SEARCH_BYTES,
    EMAIL_MAX_ADDRESSES_READ,
    EMAIL_MAX_ADDRESS_BYTES,
    EMAIL_MAX_COMPRESSED_RTF_BYTES,
    EMAIL_MAX_HEADER_BYTES,
    EMAIL_MAX_HEADER_CONTINUATIONS,
    EMAIL_MAX_HTML_DEPTH,
    EMAIL_MAX_LONG_HEADER_BYTES,
    EMAIL_MAX_LOOKUP_TEXT_BYTES,
    EMAIL_MAX_MADE_NAME_BYTES,
    EMAIL_MAX_MESSAGE_ID_BYTES,
    EMAIL_MAX_MIME_PARTS,
    EMAIL_MAX_QUOTE_MARKS,
    EMAIL_MAX_REFERENCES,
    EMAIL_MAX_SUBJECT_CHARS,
    EMAIL_MAX_TABLE_SPAN,
    EMAIL_MAX_UNPACKED_BYTES,
    EMAIL_SIGNATURE_MAX_LINES,
    EMAIL_SIGNATURE_SENTENCE_WORDS,
    EMAIL_STUB_COMPARED_BYTES,
    EMAIL_STUB_LENGTH_FACTOR,
    EMAIL_STUB_MAX_BYTES,
    EMAIL_THANKS_MAX_WORDS,
    EMBEDDING_MAX_ANSWER_BYTES,
    EMBEDDING_MAX_DIMENSIONS,
    EMBEDDING_SORT_TIMEOUT_SECONDS,
    EMBEDDING_SUGGEST_TIMEOUT_SECONDS,
    EMBEDDING_TEXTS_PER_CALL,
    ENGINE_BYTES_PER_VALUE,
    ENGINE_CACHED_SOURCE_BYTES,
    ENGINE_CAPTURE_WORK_FACTOR,
    ENGINE_MAX_RUNS_PER_CAUSE,
    ENGINE_MAX_STATE_BYTES,
    ENGINE_MAX_WAITS_PER_RUN,
    ENGINE_MAX_WORK_PER_RUN,
    ENGINE_MAX_WORK_PER_TEMPLATE,
    ENGINE_POSITIONS_PER_WORD_BOUNDARY,
    ENGINE_WORK_PER_ALLOCATION,
    ENGINE_WORK_PER_FOLDED_BYTE,
    ENGINE_WORK_PER_NODE,
    ENGINE_WORK_PER_OPERATION,
    ENGINE_WORK_PER_PATTERN_POSITION,
    ERASURE_BATCH_BYTES,
    ERASURE_BATCH_CASES,
    ERASURE_CHECKPOINT_MILLISECONDS,
    ERASURE_INDEX_MERGE_PAGES,
    ERASURE_LONG_SCRUB_LEASE_SECONDS,
    ERASURE_REWRITE_MAX_BYTES,
    FIELD_MAX_PER_MAILBOX,
    FIELD_MAX_TEXT_CHARS,
    FILING_BATCH_BYTES,
    FILING_BATCH_MESSAGES,
    FILING_COMMIT_MILLISECONDS,
    FILING_LINGER_MILLISECONDS,
    FILING_LULL_MILLISECONDS,
    FILING_TAKEOVER_SECONDS,
    HISTORY_GROUP_BYTES,
    HISTORY_GROUP_MESSAGES,
    HOOK_MAX_BODY_BYTES,
    HOOK_MAX_CANDIDATES,
    HOOK_REMEMBERED_SECONDS,
    HOOK_TOLERANCE_SECONDS,
    HOURS_MAX_SHIFTS_PER_DAY,
    HTTP_MAX_BODY_BYTES,
    HTTP_MAX_BUFFERED_BYTES,
    HTTP_MAX_CONNECTIONS,
    HTTP_MAX_ITEMS,
    HTTP_MAX_SIGN_IN_BYTES,
    HTTP_REQUEST_SECONDS,
    HTTP_UNMETERED_BYTES,
    HTTP_WORKERS,
    IMAP_COMMAND_SECONDS,
    IMAP_CONNECT_TIMEOUT_SECONDS,
    IMAP_IDLE_END_SECONDS,
    IMAP_MAX_LINE_BYTES,
    IMAP_MAX_NESTING,
    IMAP_MISS_MAX_ATTEMPTS,
    IMAP_MISS_RETRY_FIRST_SECONDS,
    IMAP_SILENCE_SECONDS,
    IMPORT_BATCH_ROWS,
    IMPORT_BATCH_TICKETS,
    IMPORT_MAX_LABELS_SHOWN,
    IMPORT_MAX_RECORD_BYTES,
    INDEX_BATCH_BYTES,
    INDEX_BATCH_ITEMS,
    INDEX_BUSY_ITEMS,
    INDEX_BUSY_SECONDS,
    INDEX_MAX_PAUSE_MILLISECONDS,
    INDEX_PAUSE_FACTOR,
    INTAKE_BACKLOG_POLL_MILLISECONDS,
    INTAKE_MAX_BACKLOG,
    INTAKE_MAX_DELAY_MILLISECONDS,
    INTAKE_SLOWING_BACKLOG,
    JOB_LEASE_SECONDS,
    JOB_RETRY_FIRST_SECONDS,
    JOB_RETRY_MAX_SECONDS,
    LABEL_MAX_CHARS,
    LIST_DEFAULT_ITEMS,
    LIST_FEW_CASES,
    LIST_MAX_ITEMS,
    LSP_MAX_DIAGNOSTICS,
    MAILBOX_MAX_PROFILE_BYTES,
    MCP_CACHE_MILLISECONDS,
    MCP_DEFAULT_ITEMS,
    MCP_MAX_RESULT_CHARS,
    MCP_MAX_TEXT_CHARS,
    MODEL_DAILY_TOKENS,
    MODEL_MAX_ASKS,
    MODEL_MAX_INPUT_BYTES,
    MODEL_MAX_OUTPUT_TOKENS,
    MODEL_TIMEOUT_SECONDS,
    NOTE_MAX_BYTES,
    NOTE_MAX_MENTIONS,
    NOTICE_EXPIRY_WARNING_SECONDS,
    NOTICE_MIN_INTERVAL_SECONDS,
    OAUTH_MAX_ANSWER_BYTES,
    OAUTH_REFRESH_MARGIN_SECONDS,
    OAUTH_TIMEOUT_SECONDS,
    OAUTH_USUAL_INTERVAL_SECONDS,
    OAUTH_USUAL_LIFETIME_SECONDS,
    PASSWORD_MAX_BYTES,
    PASSWORD_MEMORY_KIBIBYTES,
    PASSWORD_MIN_CHARS,
    PASSWORD_PASSES,
    POSTGRES_ANSWER_SECONDS,
    POSTGRES_BURST_BYTES,
    POSTGRES_BURST_STATEMENTS,
    POSTGRES_CLOSE_MILLISECONDS,
    POSTGRES_COMMIT_MILLISECONDS,
    POSTGRES_CONNECT_SECONDS,
    POSTGRES_IDLE_WRITE_SECONDS,
    POSTGRES_LINGER_MILLISECONDS,
    POSTGRES_LULL_MILLISECONDS,
    POSTGRES_MIGRATION_SECONDS,
    POSTGRES_MIN_MAJOR_VERSION,
    POSTGRES_POLL_MILLISECONDS,
    POSTGRES_RECIPIENT_READERS,
    POSTGRES_SILENCE_SECONDS,
    POSTGRES_STANDBY_SECONDS,
    PROVER_DAYS_SEARCHED,
    PROVER_MAX_ALTERNATIVES,
    PROVER_MAX_EVALUATIONS,
    PROVER_MAX_FORMULA_PARTS,
    PROVER_MAX_LIST_ITEMS,
    PROVER_MAX_REPLAYS_PER_QUESTION,
    PROVER_MAX_WORK_PER_DESK,
    PROVER_MAX_WORK_PER_QUESTION,
    PROVER_WORK_PER_CONFLICT,
    PROVER_WORK_PER_STATE,
    RATING_MAX_COMMENT_CHARS,
    RATING_MAX_FORM_BYTES,
    RATING_MAX_PER_CASE,
    RATING_MAX_REQUESTS_PER_MINUTE,
    REENCRYPTION_BATCH_KEYS,
    RELAY_CONNECT_TIMEOUT_SECONDS,
    RELAY_DATA_TIMEOUT_SECONDS,
    RELAY_REPLY_TIMEOUT_SECONDS,
    REPORT_MAX_DIFF_MILLISECONDS,
    REPORT_MAX_FINDINGS_SHOWN,
    REPORT_MAX_GRAPH_EDGE_ROWS,
    REPORT_MAX_GRAPH_NODES,
    REPORT_MAX_NAMES_LISTED,
    REPORT_MAX_QUOTED_CHARS,
    REPORT_MAX_TRACE_STEPS,
    REPORT_MAX_UNTANGLED_EDGE_ROWS,
    RETENTION_INTERVAL_SECONDS,
    RETENTION_SCRUB_DELAY_SECONDS,
    SEARCH_MAX_DIVIDED_WORD_CHARS,
    SEARCH_MAX_EXAMINED_BYTES,
    SEARCH_MAX_EXAMINED_ITEMS,
    SEARCH_MAX_QUERY_CHARS,
    SEARCH_MAX_TERMS,
    SEARCH_MAX_TERMS_WITH_PARTS,
    SEARCH_MAX_TEXT_BYTES,
    SEARCH_MIN_PREFIX_CHARS,
    SEARCH_MIN_SUFFIX_DIGITS,
    SEARCH_SNIPPET_CHARS,
    SEARCH_SNIPPET_LEAD_CHARS,
    SEARCH_TERM_BYTES,
    SECRET_MAX_BYTES,
    SEND_GIVE_UP_SECONDS,
    SEND_LEASE_SECONDS,
    SEND_MAX_ATTACHMENTS,
    SEND_MAX_ATTACHMENT_BYTES,
    SEND_MAX_BODY_BYTES,
    SEND_MAX_MARKDOWN_DEPTH,
    SEND_MAX_QUOTED_BYTES,
    SEND_MAX_RECIPIENTS_PER_FIELD,
    SEND_MAX_REFERENCES_BYTES,
    SEND_MAX_UNDO_SECONDS,
    SEND_RETRY_FIRST_SECONDS,
    SEND_RETRY_MAX_SECONDS,
    SEND_UNATTENDED_MAX_FORWARDS_PER_CONTACT_PER_DAY,
    SEND_UNATTENDED_MAX_PER_RECIPIENT_PER_DAY,
    SEND_UNDO_SECONDS,
    SERVE_DISPATCH_WORKERS,
    SERVE_INLINE_EFFECTS,
    SERVE_INLINE_TURNS,
    SERVE_INLINE_WORK,
    SERVE_MAX_GROUP_MESSAGES,
    SERVE_NOTICE_WORKERS,
    SERVE_POLL_MILLISECONDS,
    SERVE_RELAY_WORKERS,
    SERVE_RETRY_SECONDS,
    SERVE_RUN_WORKERS,
    SERVE_SHUTDOWN_SECONDS,
    SERVE_SORTING_WORKERS,
    SERVE_TIMER_WORKERS,
    SIGN_IN_FIRST_WAIT_SECONDS,
    SIGN_IN_FREE_GUESSES,
    SIGN_IN_INVITATION_SECONDS,
    SIGN_IN_MAX_WAIT_SECONDS,
    SIGN_IN_MEMORY_SECONDS,
    SIGN_IN_PROVIDER_SECONDS,
    SIGN_IN_RECOVERY_CODES,
    SMTP_COMMAND_SECONDS,
    SMTP_DATA_SECONDS,
    SMTP_MAX_BUFFERED_BYTES,
    SMTP_MAX_COMMAND_BYTES,
    SMTP_MAX_CONNECTIONS,
    SMTP_MAX_ERRORS,
    SMTP_MAX_LINE_BYTES,
    SMTP_MAX_RECIPIENTS,
    SMTP_RECIPIENT_MEMORY_MILLISECONDS,
    SMTP_UNMETERED_BYTES,
    SORTER_CASES_PER_BATCH,
    SORTER_CHECKS_KEPT,
    SORTER_CONFIDENCE_PERCENT,
    SORTER_CONFUSIONS_SHOWN,
    SORTER_CONTRADICTION_ODDS,
    SORTER_EXAMPLES_PER_BATCH,
    SORTER_FEW_EXAMPLES,
    SORTER_MAX_ADDED_WORDS,
    SORTER_MAX_ANSWERS,
    SORTER_MAX_EXAMPLES,
    SORTER_MAX_FEATURES,
    SORTER_MAX_TEXT_BYTES,
    SORTER_MAX_WEIGHTS,
    SORTER_MAX_WRONG_PERCENT,
    SORTER_MIN_KEPT_PERCENT,
    SORTER_MIN_OTHER_EXAMPLES,
    SORTER_MIN_OTHER_PERCENT,
    SORTER_REPEAT_SECONDS,
    SORTER_RETRAIN_SECONDS,
    SORTER_SPOT_CHECK_PERCENT,
    SORTER_SUGGESTIONS,
    SORTER_TRAINING_LEASE_SECONDS,
    SORTER_WRONG_AT_MOST_PERCENT,
    SOURCE_MAX_DEPTH,
    SOURCE_MAX_PATTERN_BYTES,
    SOURCE_PATTERN_CLASS_BYTES,
    SOURCE_PATTERN_TEXT_BYTES,
    SOURCE_SCHEMA_PART_BYTES,
    STORE_BUSY_SECONDS,
    STORE_CACHED_STATEMENTS,
    STORE_CHECKPOINT_PAGES,
    STORE_FAILURE_MEMORY_SECONDS,
    STORE_LOCK_POLL_MICROSECONDS,
    STORE_REMEMBERED_LOOKUPS,
    STORE_ROOM_PROBE_BYTES,
    STORE_TURNSTILE_POLL_MILLISECONDS,
    STORE_WRITER_CACHE_BYTES,
    SUBSCRIPTION_HOUR,
    TARGET_MAX_SECONDS,
    TARGET_NEAR_SECONDS,
    TASK_MAX_TITLE_CHARS,
    USER_MAX_NAME_CHARS,
    VIEW_MAX_COUNTED_HITS,
    VIEW_MAX_NAME_CHARS,
    VIEW_MAX_PER_OWNER,
    WORKFLOW_BUDGET_UNIT_IS_INSTANCE,
    WORKFLOW_FREE_SUBREQUEST_BUDGET_PER_INSTANCE,
    WORKFLOW_PAID_SUBREQUEST_BUDGET_PER_INSTANCE,
    WORK_BATCH_ITEMS,
];
