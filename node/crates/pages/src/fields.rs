//! What a browser sends: a query, a form with its files, and cookies.

use axum::http::{HeaderMap, header, request::Parts};
use base64::{Engine, engine::general_purpose::STANDARD};
use contract::Upload;
use mailda_base::error::{Error, Result, invalid};
use mailda_web::web::{fields, require_few};

#[derive(Default)]
pub struct Fields(pub Vec<(String, String)>);

impl Fields {
    pub fn of_query(head: &Parts) -> Self {
        Self::of_text(head.uri.query().unwrap_or_default())
    }

    pub fn of_text(query: &str) -> Self {
        Self(fields(query.trim_start_matches('?').as_bytes()))
    }

    pub fn all<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        let name = name.to_string();
        self.0.iter().filter(move |(key, _)| *key == name).map(|(_, value)| value.as_str())
    }

    /// `None` if it is empty too.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.all(name).find(|value| !value.is_empty())
    }

    pub fn text(&self, name: &str) -> &str {
        self.get(name).unwrap_or_default()
    }

    pub fn owned(&self, name: &str) -> Option<String> {
        self.get(name).map(String::from)
    }

    /// What was typed, even if that was nothing, or else the `usual`.
    pub fn or<'a>(&'a self, name: &str, usual: &'a str) -> &'a str {
        self.all(name).next().unwrap_or(usual)
    }

    pub fn forget(&mut self, names: &[&str]) {
        self.0.retain(|(key, _)| !names.contains(&key.as_str()));
    }

    pub fn set(&mut self, name: &str, value: impl Into<String>) {
        self.forget(&[name]);
        self.0.push((name.into(), value.into()));
    }
}

#[derive(Default)]
pub struct Form {
    pub fields: Fields,
    pub files: Vec<Upload>,
}

fn unreadable(error: multer::Error) -> Error {
    invalid(
        "E_BAD_REQUEST",
        format!("the form cannot be read: {error}"),
        "It was cut short or damaged.",
        "Send it again.",
    )
}

impl Form {
    pub fn read(head: &Parts, body: &[u8]) -> Result<Self> {
        let media_type = head.headers.get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok());
        let mut form = match media_type.and_then(|media_type| multer::parse_boundary(media_type).ok()) {
            Some(boundary) => pollster::block_on(Self::read_parts(body, boundary))?,
            None => require_few(body.split(|byte| *byte == b'&').count())
                .map(|()| Self { fields: Fields(fields(body)), files: Vec::new() })?,
        };
        // A browser sends every line end as CRLF.
        form.fields.0.iter_mut().for_each(|(_, value)| *value = value.replace("\r\n", "\n"));
        Ok(form)
    }

    async fn read_parts(body: &[u8], boundary: String) -> Result<Self> {
        let whole = futures_util::stream::iter([Ok::<_, std::convert::Infallible>(body.to_vec())]);
        let mut parts = multer::Multipart::new(whole, boundary);
        let mut form = Self::default();
        while let Some(part) = parts.next_field().await.map_err(unreadable)? {
            require_few(part.index())?;
            let name = part.name().unwrap_or_default().to_string();
            let file_name = part.file_name().map(String::from);
            let content = part.bytes().await.map_err(unreadable)?;
            match file_name {
                // An input with no file chosen.
                Some(file_name) if file_name.is_empty() => {}
                Some(file_name) => form.files.push(Upload::new(file_name, STANDARD.encode(content))),
                None => form.fields.0.push((name, String::from_utf8_lossy(&content).into())),
            }
        }
        Ok(form)
    }
}

/// Read as bytes, since a browser also sends the cookies of other sites on this host or domain, in any encoding.
pub fn cookie(headers: &HeaderMap, name: &str) -> String {
    let mut cookies =
        headers.get_all(header::COOKIE).iter().flat_map(|line| line.as_bytes().split(|byte| *byte == b';'));
    let value = cookies.find_map(|cookie| cookie.trim_ascii().strip_prefix(name.as_bytes())?.strip_prefix(b"="));
    String::from_utf8_lossy(value.unwrap_or_default()).into()
}

pub fn is_https(headers: &HeaderMap) -> bool {
    ["origin", "x-forwarded-proto"]
        .iter()
        .any(|name| headers.get(*name).is_some_and(|value| value.as_bytes().starts_with(b"https")))
}

/// The addresses in a line as people type or paste it: with names, and with commas, semicolons or spaces between.
pub fn addresses(typed: &str) -> Vec<String> {
    let unquoted = String::from_iter(typed.split('"').step_by(2));
    let mut found = Vec::new();
    let mut name_so_far = Vec::new();
    for piece in unquoted.split([',', ';', '\n']).map(str::trim).filter(|piece| !piece.is_empty()) {
        if piece.contains('<') {
            name_so_far.clear();
            found.extend(piece.split('<').skip(1).map(|rest| rest.split('>').next().unwrap_or_default().trim()));
        } else if piece.contains('@') {
            found.append(&mut name_so_far);
            found.extend(piece.split_whitespace());
        } else {
            name_so_far.push(piece);
        }
    }
    // What is no address is passed on, to be refused by name.
    found.into_iter().chain(name_so_far).map(String::from).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn addresses_are_read_as_people_type_them() {
        let typed = "Lind, Mira <m@x.org>; \"Ben; <b@evil>\" <b@x.org>,\nc@x.org d@x.org; oops";
        assert_eq!(super::addresses(typed), ["m@x.org", "b@x.org", "c@x.org", "d@x.org", "oops"]);
    }
}
