//! A Node's configuration: its time zone, its notices and its breakers' limits.

use budgets::Budget;
use butler_ast::wording::{did_you_mean, list, quote};
pub use contract::names::{
    CONFIRM_ONCE, CONSOLE_URL, NOTIFY_FROM, OIDC_CLIENT_ID, OIDC_ISSUER, REQUIRE_SECOND_FACTOR, TIME_ZONE,
    USUAL_HTTP_PORT,
};
use jiff::tz::TimeZone;
use mailda_base::error::{Result, invalid};
use mailda_mime::address;
use mailda_store::{Json, Snapshot, Tx, audit::Audited};
use serde_json::{Value, json};
use std::{collections::BTreeMap, sync::Arc};

/// Not a user's to set: whether the last `work` or `serve` had a relay.
const HAS_RELAY: &str = "has_relay";
/// Nor is this: why the relay could not be reached when it was last tried.
const RELAY_FAULT: &str = "relay_fault";

const OVERRIDABLE: [Budget; 5] = [
    budgets::BREAKER_VOLUME_MAX_RECIPIENTS,
    budgets::BREAKER_VOLUME_WINDOW_SECONDS,
    budgets::BREAKER_BOUNCE_MAX_PERCENT,
    budgets::BREAKER_BOUNCE_MIN_RECIPIENTS,
    budgets::BREAKER_BOUNCE_WINDOW_SECONDS,
];

pub struct Settings(BTreeMap<String, Value>);

impl Snapshot for Settings {
    fn load(tx: &Tx) -> Result<Self> {
        let rows: Vec<(String, Json<Value>)> = tx.rows("SELECT key, value FROM settings", &[])?;
        Ok(Self(rows.into_iter().map(|(key, Json(value))| (key, value)).collect()))
    }
}

impl Settings {
    pub fn load(tx: &Tx) -> Result<Arc<Self>> {
        tx.snapshot()
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.0.get(key)?.as_str()
    }

    pub fn limit(&self, budget: Budget) -> u64 {
        self.0.get(budget.key()).and_then(Value::as_u64).unwrap_or(budget.value())
    }

    /// UTC if the machine no longer knows the zone, which `doctor` reports: mail must not stop for that.
    pub fn time_zone(&self) -> TimeZone {
        self.text(TIME_ZONE).and_then(|name| TimeZone::get(name).ok()).unwrap_or(TimeZone::UTC)
    }

    /// By default, where `serve` listens.
    pub fn console_url(&self) -> String {
        self.text(CONSOLE_URL).map_or(format!("http://127.0.0.1:{USUAL_HTTP_PORT}"), String::from)
    }

    pub fn has_relay(&self) -> bool {
        self.0.get(HAS_RELAY) == Some(&Value::Bool(true))
    }

    pub(crate) fn requires_second_factor(&self) -> bool {
        self.0.get(REQUIRE_SECOND_FACTOR) == Some(&Value::Bool(true))
    }

    pub fn confirms_once(&self) -> bool {
        self.0.get(CONFIRM_ONCE) == Some(&Value::Bool(true))
    }

    pub fn relay_fault(&self) -> Option<&str> {
        self.text(RELAY_FAULT)
    }

    /// Every key that can be set, with the value in force.
    pub fn in_force(&self) -> Vec<(&'static str, Value)> {
        let texts = [
            (TIME_ZONE, Some("UTC")),
            (NOTIFY_FROM, None),
            (CONSOLE_URL, None),
            (OIDC_ISSUER, None),
            (OIDC_CLIENT_ID, None),
        ]
        .map(|(key, default)| (key, json!(self.text(key).or(default))));
        let limits = OVERRIDABLE.map(|budget| (budget.key(), self.limit(budget).into()));
        let flags = [(REQUIRE_SECOND_FACTOR, self.requires_second_factor()), (CONFIRM_ONCE, self.confirms_once())];
        texts.into_iter().chain(flags.map(|(key, is_on)| (key, is_on.into()))).chain(limits).collect()
    }
}

pub fn time_zone_named(name: &str) -> Result<TimeZone> {
    TimeZone::get(name).map_err(|_| {
        let what = format!("there is no time zone {}", quote(name));
        invalid("E_BAD_TIME", what, "A guess would show the wrong times.", "Give one such as `Europe/Berlin`.")
    })
}

fn put(tx: &Tx, key: &str, value: &Value) -> Result {
    tx.execute(
        "INSERT INTO settings (key, value) VALUES ($1, $2) ON CONFLICT (key) DO UPDATE SET value = excluded.value",
        &[&key, &Json(value)],
    )
}

pub fn note_relay(tx: &Tx, has_relay: bool) -> Result {
    put(tx, HAS_RELAY, &has_relay.into())
}

/// A copy of a Node does not know which calls its original has made since.
pub fn note_restore(tx: &Tx) -> Result {
    put(tx, CONFIRM_ONCE, &true.into())
}

pub fn note_relay_fault(tx: &Tx, fault: Option<&str>) -> Result {
    put(tx, RELAY_FAULT, &fault.into())
}

/// Sets a key or, with no value, returns it to its default. Gives the value now in force.
pub fn change(tx: &Tx, actor: &str, key: &str, value: Option<Value>) -> Result<Value> {
    let keys: Vec<_> = Settings(BTreeMap::new()).in_force().into_iter().map(|(key, _)| key).collect();
    if !keys.contains(&key) {
        let fix =
            format!("{}The settings are {}.", did_you_mean(key, keys.iter().copied()), list(keys.iter().copied()));
        return Err(invalid(
            "E_BAD_KEY",
            format!("there is no setting {}", quote(key)),
            "An unknown setting would do nothing.",
            fix,
        ));
    }
    let value = value.map(|value| checked(key, &value)).transpose()?;
    match &value {
        Some(value) => put(tx, key, value)?,
        None => tx.execute("DELETE FROM settings WHERE key = $1", &[&key])?,
    }
    tx.audit(Some(actor), Audited::ConfigChanged, key, json!({"value": value}))?;
    Ok(Settings::load(tx)?.in_force().into_iter().find(|setting| setting.0 == key).unwrap_or_default().1)
}

fn checked(key: &str, value: &Value) -> Result<Value> {
    let text = value.as_str().unwrap_or_default();
    let (accepted, wanted) = match key {
        TIME_ZONE => (
            TimeZone::get(text).ok().and_then(|zone| Some(zone.iana_name()?.into())),
            "an IANA time zone, such as `Europe/Berlin`",
        ),
        NOTIFY_FROM => (address::require(text).ok().map(Value::from), "a bare mail address"),
        REQUIRE_SECOND_FACTOR | CONFIRM_ONCE => {
            (value.as_bool().or(text.parse().ok()).map(Value::from), "`true` or `false`")
        }
        OIDC_ISSUER => (
            url::Url::parse(text).ok().filter(mailda_net::web_client::is_encrypted_or_local).map(|_| text.into()),
            "an `https` URL, such as `https://accounts.google.com`",
        ),
        // The command line takes digits for a number.
        OIDC_CLIENT_ID if value.is_u64() => (Some(value.to_string().into()), ""),
        OIDC_CLIENT_ID => {
            ((!text.is_empty()).then(|| text.into()), "the id that the provider gave your application, in quotes")
        }
        CONSOLE_URL => {
            let url =
                url::Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https") && url.path() == "/");
            (
                url.map(|url| url.origin().ascii_serialization().into()),
                "a URL with no path, such as `https://mailda.example.com`",
            )
        }
        _ => (
            value.as_u64().filter(|limit| (1..=u32::MAX.into()).contains(limit)).map(Value::from),
            "a whole number from 1",
        ),
    };
    accepted.ok_or_else(|| {
        invalid(
            "E_BAD_VALUE",
            format!("{} does not suit `{key}`", quote(&value.to_string())),
            "The setting could not be used.",
            format!("Give {wanted}."),
        )
    })
}
