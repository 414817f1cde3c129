//! The style sheet, the icon and the script's modules, which are part of the binary.

use axum::{
    http::header,
    response::{IntoResponse, Response},
};
use sha2::{Digest, Sha256};
use std::sync::LazyLock;

macro_rules! scripts {
    ($($name:literal),* $(,)?) => { [$(($name, include_str!(concat!("assets/script/", $name)))),*] };
}

const SCRIPTS: &[(&str, &str)] = &scripts![
    "completion.js",
    "dom.js",
    "drafts.js",
    "editor.js",
    "frames.js",
    "keys.js",
    "lists.js",
    "main.js",
    "markdown.js",
    "mentions.js",
    "morph.js",
    "notices.js",
    "posting.js",
    "presence.js",
    "requests.js",
    "setup.js",
    "source.js",
];

const STYLE: &str = concat!(
    include_str!("assets/base.css"),
    include_str!("assets/pages.css"),
    include_str!("assets/writing.css"),
    include_str!("assets/customers.css"),
    include_str!("assets/setup.css")
);

/// In each asset's address, so that a browser may keep it until the next release.
static EDITION: LazyLock<String> = LazyLock::new(|| {
    let all = String::from_iter(SCRIPTS.iter().map(|(_, text)| *text).chain([STYLE]));
    hex::encode(&Sha256::digest(all)[..4])
});

pub(crate) fn path(name: &str) -> String {
    format!("/assets/{}/{name}", *EDITION)
}

pub(crate) fn find(path: &str) -> Option<Response> {
    let (_, name) = path.strip_prefix("/assets/")?.split_once('/')?;
    let (media_type, text) = match name {
        "console.css" => ("text/css; charset=utf-8", STYLE),
        "icon.svg" => ("image/svg+xml", include_str!("assets/icon.svg")),
        _ => ("text/javascript; charset=utf-8", SCRIPTS.iter().find(|(known, _)| *known == name)?.1),
    };
    Some(([(header::CONTENT_TYPE, media_type), (header::CACHE_CONTROL, "max-age=31536000")], text).into_response())
}
