//! Giving a code after a password, and setting a second factor up.

use crate::{fields::Fields, sign_in, widgets};
use axum::response::{IntoResponse, Redirect, Response};
use contract::response::User;
use mailda_base::error::Result;
use mailda_commands::Node;
use maud::{Markup, PreEscaped, html};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use qrcode::{QrCode, render::svg};

pub(crate) const SET_UP_PATH: &str = "/sign-in/second-factor";

pub(crate) fn code_field(words: &str) -> Markup {
    html! { label { (words) input name="code" autocomplete="one-time-code" autocapitalize="off" required; } }
}

/// The page for a session whose user has a second factor, and has not given it yet.
pub(crate) fn ask(node: &Node, session: &str, then: &str, form: &Fields) -> Response {
    let error = match form.get("code").map(|code| node.give_second_factor(session, code)) {
        Some(Ok(())) => return Redirect::to(then).into_response(),
        refused => refused.and_then(Result::err),
    };
    let content = html! {
        form.stack method="post" {
            label {
                "The code that your authenticator shows"
                input name="code" autocomplete="one-time-code" autocapitalize="off" required autofocus;
            }
            button.primary { "Sign in" }
        }
        p.quiet { "Lost it? Type a recovery code, or ask an administrator to reset your second factor." }
        (sign_in::sign_out_button())
    };
    sign_in::page("Your second factor", error, &content)
}

/// The page for a user who has none.
pub(crate) fn set_up(node: &Node, session: &str, user: &User, then: &str, form: &Fields) -> Response {
    let error = match form.get("key").map(|key| node.set_up_second_factor(session, key, form.text("code"))) {
        Some(Ok(codes)) => return sign_in::page("Keep your recovery codes", None, &recovery_codes(&codes, then)),
        refused => refused.and_then(Result::err),
    };
    let key = form.owned("key").unwrap_or_else(|| node.new_second_factor_key());
    let content = html! {
        p { "Scan this with an authenticator app. You then sign in with a code from it as well." }
        (qr_code(user, &key))
        p.quiet.small { "Or type this key into the app: " code { (key) } }
        form.stack method="post" {
            (widgets::hidden("key", &key))
            (code_field("The code that the app shows"))
            button.primary { "Turn it on" }
        }
        (sign_in::sign_out_button())
    };
    sign_in::page("Set up a second factor", error, &content)
}

/// The page for the second half of a double click, which has taken the place of the recovery codes.
pub(crate) fn already_on(then: &str) -> Response {
    let content = html! {
        p {
            "If you did not see your recovery codes, get new ones. To do that, turn the second factor off in "
            a href="/account" { "your account" } " and set it up again."
        }
        a.button.primary href=(then) { "Go on" }
    };
    sign_in::page("Your second factor is on", None, &content)
}

fn qr_code(user: &User, key: &str) -> Markup {
    let [account, key] = [&user.email, key].map(|text| utf8_percent_encode(text, NON_ALPHANUMERIC));
    let code = QrCode::new(format!("otpauth://totp/Mailda:{account}?secret={key}&issuer=Mailda"));
    // The picture is only squares, so nothing that was typed can be in it.
    let picture = code.map(|code| code.render::<svg::Color>().min_dimensions(200, 200).build()).unwrap_or_default();
    let picture = picture.find("<svg").map_or("", |start| &picture[start..]);
    html! { figure.qr role="img" aria-label="The key, as a QR code" { (PreEscaped(picture)) } }
}

fn recovery_codes(codes: &[String], then: &str) -> Markup {
    html! {
        p { "Each of these signs you in once if you lose your authenticator. They are not shown again." }
        pre.source #recovery-codes tabindex="0" { (codes.join("\n")) }
        a.button.primary href=(then) { "I have kept them" }
    }
}
