//! The console as a browser with no script uses it.

use super::{Answer, Server, http};
use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};

pub(crate) struct Session<'a> {
    pub(crate) server: &'a Server,
    pub(crate) cookie: String,
}

pub(crate) fn encoded<'a>(fields: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    url::form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish()
}

impl Answer {
    pub(crate) fn header(&self, name: &str) -> &str {
        self.headers.get(name).unwrap_or_else(|| panic!("no {name} in {} {}", self.status, self.body)).to_str().unwrap()
    }

    pub(crate) fn cookie(&self) -> String {
        self.header("set-cookie").split(';').next().unwrap().into()
    }
}

pub(crate) fn sign_in<'a>(server: &'a Server, token: &str) -> Session<'a> {
    let answer =
        http("POST", &format!("{}/sign-in?then=//elsewhere.example", server.http), &[], &format!("token={token}"));
    let cookie = answer.header("set-cookie");
    assert!(cookie.contains("HttpOnly; SameSite=") && !cookie.contains(token) && answer.header("location") == "/");
    Session { server, cookie: answer.cookie() }
}

impl Session<'_> {
    pub(crate) fn get(&self, path: &str) -> Answer {
        http("GET", &format!("{}{path}", self.server.http), &[("Cookie", &self.cookie)], "")
    }

    pub(crate) fn post(&self, path: &str, header: (&str, &str), form: &str) -> Answer {
        http("POST", &format!("{}{path}", self.server.http), &[("Cookie", &self.cookie), header], form)
    }

    pub(crate) fn open(&self, path: &str) -> Shown<'_> {
        self.arrive(path, self.get(path))
    }

    fn arrive(&self, path: &str, answer: Answer) -> Shown<'_> {
        if answer.status == 303 {
            return self.open(answer.header("location").split('#').next().unwrap());
        }
        let mut shown = Shown {
            session: self,
            path: path.into(),
            status: answer.status,
            text: String::new(),
            controls: Vec::new(),
            html: answer.body,
        };
        shown.read();
        shown
    }
}

pub(crate) struct Shown<'a> {
    session: &'a Session<'a>,
    pub(crate) path: String,
    pub(crate) status: u16,
    pub(crate) html: String,
    /// What a reader sees, with its white space collapsed.
    pub(crate) text: String,
    controls: Vec<Control>,
}

struct Control {
    form: String,
    name: String,
    value: String,
    /// A box that is not ticked is not, and nor is a button.
    is_sent: bool,
    /// What a user who takes the page's hint would enter: its placeholder's example, or its last option.
    example: Option<String>,
}

fn attribute(tag: &StartTag<()>, name: &str) -> Option<String> {
    tag.attributes.get(name.as_bytes()).map(|value| String::from_utf8_lossy(value).into())
}

impl<'a> Shown<'a> {
    fn read(&mut self) {
        let mut emitter = DefaultEmitter::default();
        emitter.naively_switch_states(true);
        let (mut form, mut is_in_textarea, mut is_in_select) = (String::new(), false, false);
        for (place, token) in Tokenizer::new_with_emitter(self.html.as_str(), emitter).flatten().enumerate() {
            match token {
                Token::StartTag(tag) => {
                    let (get, name) = (|name| attribute(&tag, name), &**tag.name);
                    is_in_textarea = name == b"textarea";
                    is_in_select = name == b"select" || (is_in_select && name == b"option");
                    match name {
                        b"form" => form = get("id").unwrap_or(place.to_string()),
                        b"option" if is_in_select => {
                            let select = self.controls.last_mut().unwrap();
                            if select.example.is_none() || get("selected").is_some() {
                                select.value = get("value").unwrap();
                            }
                            select.example = get("value");
                        }
                        b"input" | b"button" | b"textarea" | b"select" => self.controls.push(Control {
                            form: get("form").unwrap_or(form.clone()),
                            name: get("name").unwrap_or_default(),
                            value: get("value").unwrap_or_default(),
                            is_sent: name != b"button"
                                && (get("checked").is_some()
                                    || !matches!(get("type").as_deref(), Some("checkbox" | "radio"))),
                            example: get("placeholder").map(|hint| hint.replace("such as: ", "")),
                        }),
                        _ => {}
                    }
                }
                Token::String(text) if is_in_textarea => {
                    self.controls.last_mut().unwrap().value = String::from_utf8_lossy(&text[1..]).into()
                }
                Token::String(text) => self.text += &(String::from_utf8_lossy(&text) + " "),
                _ => is_in_textarea = false,
            }
        }
        self.text = Vec::from_iter(self.text.split_whitespace()).join(" ");
    }

    /// Leaves only the form with this id, as if the user looked at nothing else.
    #[track_caller]
    pub(crate) fn form(mut self, id: &str) -> Self {
        self.controls.retain(|it| it.form == id);
        assert!(!self.controls.is_empty(), "no form {id} in: {}", self.text);
        self
    }

    #[track_caller]
    pub(crate) fn says(self, words: &str) -> Self {
        assert!(self.text.contains(words), "no `{words}` in: {}", self.text);
        self
    }

    pub(crate) fn value(&self, name: &str) -> &str {
        &self
            .controls
            .iter()
            .find(|it| it.name == name && it.is_sent)
            .unwrap_or_else(|| panic!("no {name} in {}", self.text))
            .value
    }

    /// Types into each field of this name.
    #[track_caller]
    pub(crate) fn typing(mut self, name: &str, text: &str) -> Self {
        self.value(name);
        self.controls
            .iter_mut()
            .filter(|it| it.name == name && it.is_sent)
            .for_each(|it| it.value = text.replace('\n', "\r\n"));
        self
    }

    /// Types into the last field of this name.
    #[track_caller]
    pub(crate) fn typing_last(mut self, name: &str, text: &str) -> Self {
        self.value(name);
        self.controls.iter_mut().rfind(|it| it.name == name && it.is_sent).unwrap().value = text.into();
        self
    }

    /// Fills in each empty field whose name starts so, and ticks each such box.
    pub(crate) fn filling(mut self, start: &str) -> Self {
        for control in self.controls.iter_mut().filter(|it| it.name.starts_with(start)) {
            control.is_sent = true;
            if control.value.is_empty() {
                control.value = control.example.clone().unwrap_or("3".into());
            }
        }
        self
    }

    /// The verbs of its buttons that start so.
    pub(crate) fn verbs(&self, start: &str) -> Vec<String> {
        self.controls
            .iter()
            .filter(|it| it.name == "do" && it.value.starts_with(start))
            .map(|it| it.value.clone())
            .collect()
    }

    #[track_caller]
    pub(crate) fn lacks(self, words: &str) -> Self {
        assert!(!self.text.contains(words), "`{words}` is in: {}", self.text);
        self
    }

    /// Ticks or unticks each box whose value starts so.
    pub(crate) fn ticking(mut self, name: &str, start: &str) -> Self {
        self.controls
            .iter_mut()
            .filter(|it| it.name == name && it.value.starts_with(start))
            .for_each(|it| it.is_sent ^= true);
        self
    }

    /// Presses the first button with this verb.
    #[track_caller]
    pub(crate) fn press(&self, verb: &str) -> Shown<'a> {
        let is_it = |it: &&Control| it.name == "do" && (it.value == verb || it.value.starts_with(&format!("{verb}:")));
        let Some(button) = self.controls.iter().find(is_it) else { panic!("no button {verb} in: {}", self.text) };
        let sent = self.controls.iter().filter(|it| it.is_sent && it.form == button.form).chain([button]);
        let form = encoded(sent.map(|it| (it.name.as_str(), it.value.as_str())));
        self.session.arrive(&self.path, self.session.post(&self.path, ("Sec-Fetch-Site", "same-origin"), &form))
    }
}
