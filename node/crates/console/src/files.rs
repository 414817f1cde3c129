//! What a stranger wrote, served so that it can do nothing: downloads, and HTML for a frame.

use crate::visit::{Visit, download, no_such_page};
use axum::{
    http::{HeaderValue, header},
    response::{Html, IntoResponse, Response},
};
use contract::{
    request::{MessageExport, SendExport},
    response::Export,
};
use mailda_base::error::Result;
use mailda_mime::{archive::bytes_of, html::sanitized::PICTURES};
use runtime_ids::{MessageId, SendId};

/// No scripts and no forms. It keeps the console's origin only so that the page around it can measure its height.
pub(crate) const SANDBOX: &str = "allow-same-origin allow-popups allow-popups-to-escape-sandbox";

const HEAD: &str = "<!DOCTYPE html><meta charset=utf-8><meta http-equiv=x-dns-prefetch-control content=off>\
    <title>A sender's message</title>\
    <style>body{margin:12px;background:#fff;color:#111;font:15px/1.45 system-ui,sans-serif;overflow-wrap:break-word}\
    img{max-width:100%;height:auto}summary{cursor:pointer;color:#555}pre{white-space:pre-wrap}</style><body dir=auto>";

pub(crate) fn formatted(visit: &Visit, id: MessageId) -> Result<Response> {
    let shows_remote_images = visit.query.get("images") == Some("remote");
    let sanitized = visit.acting.sanitized_html(id, shows_remote_images)?.ok_or_else(no_such_page)?;
    // Opened by itself it would fill a window at the console's address, where it could pass for the console.
    if visit.head.headers.get("sec-fetch-dest").is_some_and(|place| place != "iframe") {
        return Err(no_such_page());
    }
    let policy = format!(
        "default-src 'none'; style-src 'unsafe-inline'; img-src data:{}; form-action 'none'; base-uri 'none'; \
         frame-ancestors 'self'; sandbox {SANDBOX}",
        if shows_remote_images { " https: http:" } else { "" }
    );
    let warning = if sanitized.is_cut {
        "<p><b>There is more than is shown here. Download the message to read the rest.</b></p>"
    } else {
        ""
    };
    let headers = [(header::CONTENT_SECURITY_POLICY, policy), (header::REFERRER_POLICY, "no-referrer".into())];
    Ok((headers, Html(format!("{HEAD}{warning}{}", sanitized.html))).into_response())
}

/// A picture keeps its type, so that a page can show it. Opened by itself it is still a download.
pub(crate) fn file(export: Export) -> Response {
    let picture = PICTURES.into_iter().find(|known| *known == export.content_type);
    let mut response = download(&export.filename.clone(), bytes_of(export));
    response
        .headers_mut()
        .extend(picture.map(|media_type| (header::CONTENT_TYPE, HeaderValue::from_static(media_type))));
    response
}

fn attachment(visit: &Visit) -> Option<u32> {
    visit.query.get("attachment").map(|number| number.parse().unwrap_or(0))
}

pub(crate) fn of_message(visit: &Visit, id: MessageId) -> Result<Response> {
    let export = visit.call(request!(MessageExport::new(id), attachment: attachment(visit)))?;
    Ok(file(export))
}

pub(crate) fn of_send(visit: &Visit, id: SendId) -> Result<Response> {
    let export = visit.call(request!(SendExport::new(id), attachment: attachment(visit)))?;
    Ok(file(export))
}
