//! A scripted HTTP server on loopback.

use parking_lot::Mutex;
use std::{
    collections::BTreeMap,
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    sync::Arc,
};

#[derive(Clone, Debug)]
pub(crate) struct Asked {
    /// The path, with its query.
    pub(crate) target: String,
    pub(crate) body: String,
    /// By name in lower case.
    pub(crate) headers: BTreeMap<String, String>,
}

impl Asked {
    pub(crate) fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.body).unwrap()
    }

    pub(crate) fn form(&self) -> BTreeMap<String, String> {
        url::form_urlencoded::parse(self.body.as_bytes()).into_owned().collect()
    }
}

pub(crate) struct TestSite {
    pub(crate) url: String,
    pub(crate) asked: Arc<Mutex<Vec<Asked>>>,
}

impl TestSite {
    /// Gives these in order, and then the last again.
    pub(crate) fn answering(answers: &[(u16, &str)]) -> Self {
        let answers =
            Mutex::new(Vec::from_iter(answers.iter().rev().map(|(status, body)| (*status, body.to_string()))));
        Self::start(move |_| {
            let mut answers = answers.lock();
            if answers.len() > 1 { answers.pop().unwrap() } else { answers[0].clone() }
        })
    }

    pub(crate) fn count(&self) -> usize {
        self.asked.lock().len()
    }

    /// `answer` gives a status and a body, or else 0 and all that is to be written.
    pub(crate) fn start(answer: impl Fn(&Asked) -> (u16, String) + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let site = Self { url: format!("http://{}", listener.local_addr().unwrap()), asked: Arc::default() };
        let (log, answer) = (site.asked.clone(), Arc::new(answer));
        std::thread::spawn(move || {
            for mut stream in listener.incoming().map_while(Result::ok) {
                let (log, answer) = (log.clone(), answer.clone());
                std::thread::spawn(move || {
                    let asked = read_request(&stream)?;
                    log.lock().push(asked.clone());
                    let (status, body) = answer(&asked);
                    if status == 0 {
                        return stream.write_all(body.as_bytes()).ok();
                    }
                    let head = format!("HTTP/1.1 {status} X\r\nContent-Type: application/json\r\nConnection: close");
                    write!(stream, "{head}\r\nContent-Length: {}\r\n\r\n{body}", body.len()).ok()
                });
            }
        });
        site
    }
}

fn read_request(stream: &TcpStream) -> Option<Asked> {
    let mut reader = BufReader::new(stream);
    let head = Vec::from_iter((&mut reader).lines().map_while(Result::ok).take_while(|line| !line.is_empty()));
    let length = head.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
    let mut body = String::new();
    reader.take(length.unwrap_or(0)).read_to_string(&mut body).ok()?;
    Some(Asked {
        target: head.first()?.split(' ').nth(1)?.into(),
        body,
        headers: head
            .iter()
            .filter_map(|line| line.split_once(": "))
            .map(|(name, value)| (name.to_lowercase(), value.into()))
            .collect(),
    })
}
