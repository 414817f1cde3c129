//! The Language Server Protocol, for every kind of document. It reads what the editor sends, and on saving
//! the other documents in that file's folder.

mod advice;
mod desk;
mod findings;
mod framing;
mod open_file;

use lsp_server::{ErrorCode, Message, Notification, Request, Response, ResponseError};
use lsp_types::{
    CodeActionKind, CodeActionOptions, CompletionOptions, CompletionResponse, InitializeResult, PositionEncodingKind,
    PublishDiagnosticsParams, ServerCapabilities, ServerInfo, TextDocumentSyncKind, TextDocumentSyncOptions, Uri,
    notification::{
        DidChangeTextDocument, DidCloseTextDocument, DidOpenTextDocument, DidSaveTextDocument, Exit,
        Notification as NotificationType, PublishDiagnostics,
    },
    request::{CodeActionRequest, Completion, HoverRequest, Initialize, Request as RequestType, Shutdown},
};
use mailda_base::error::{Error, Result};
use open_file::OpenFile;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::{
    collections::HashMap,
    io::{self, BufRead, Write},
};

/// What a URI's path may not hold, besides all that is not ASCII.
const NOT_IN_A_PATH: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'<')
    .add(b'>')
    .add(b'[')
    .add(b'\\')
    .add(b']')
    .add(b'^')
    .add(b'`')
    .add(b'{')
    .add(b'|')
    .add(b'}');

#[derive(Default)]
struct Server {
    /// By URI.
    files: HashMap<String, OpenFile>,
    is_shut_down: bool,
}

/// Says whether the editor ended it properly.
pub fn serve() -> Result<bool> {
    Server::default()
        .run(&mut io::stdin().lock(), &mut io::stdout().lock())
        .map_err(|error| Error::failed("talking to the editor", error))
}

impl Server {
    fn run(&mut self, input: &mut impl BufRead, output: &mut impl Write) -> io::Result<bool> {
        while let Some(message) = framing::read(input)? {
            match message {
                Ok(Message::Notification(Notification { method, .. }) | Message::Request(Request { method, .. }))
                    if method == Exit::METHOD =>
                {
                    break;
                }
                Ok(Message::Request(Request { id, method, params })) => {
                    Message::from(Response { id, response_result: self.answer(&method, params) }).write(output)?;
                }
                Ok(Message::Notification(notification)) => {
                    let news = match notification.method == DidSaveTextDocument::METHOD {
                        true => self.prove_folder(notification.params).unwrap_or_default(),
                        false => Vec::from_iter(self.update_file(notification)),
                    };
                    for diagnostics in news {
                        Message::from(Notification::new(PublishDiagnostics::METHOD.into(), diagnostics))
                            .write(output)?;
                    }
                }
                Ok(Message::Response(_)) => {}
                Err(error) => framing::write_error(output, &error)?,
            }
        }
        Ok(self.is_shut_down)
    }

    fn answer(&mut self, method: &str, params: Value) -> Result<Value, ResponseError> {
        match method {
            Initialize::METHOD => Ok(json!(description())),
            Shutdown::METHOD => {
                self.is_shut_down = true;
                Ok(Value::Null)
            }
            Completion::METHOD => handle::<Completion>(params, |params| {
                let at = params.text_document_position;
                Some(CompletionResponse::Array(advice::completions(self.file(&at.text_document.uri)?, at.position)))
            }),
            HoverRequest::METHOD => handle::<HoverRequest>(params, |params| {
                let at = params.text_document_position_params;
                advice::hover(self.file(&at.text_document.uri)?, at.position)
            }),
            CodeActionRequest::METHOD => handle::<CodeActionRequest>(params, |params| {
                let uri = &params.text_document.uri;
                Some(findings::fixes(self.file(uri)?, uri, params.range))
            }),
            _ => Err(framing::error(ErrorCode::MethodNotFound, "there is no such method")),
        }
    }

    fn file(&mut self, uri: &Uri) -> Option<&mut OpenFile> {
        self.files.get_mut(uri.as_str())
    }

    /// Gives each open file of the saved one's folder what has now been proved about it.
    fn prove_folder(&mut self, params: Value) -> Option<Vec<PublishDiagnosticsParams>> {
        let saved = notified::<DidSaveTextDocument>(params)?.text_document.uri;
        let saved = desk::path_of(saved.as_str())
            .filter(|_| self.file(&saved).is_some_and(|it| mailda_authoring::advice::kind_of(it.text()).is_some()))?;
        let found = desk::findings(saved.parent()?, &Vec::from_iter(self.files.values()));
        let update = |(uri, file): (&String, &mut OpenFile)| {
            let path = desk::path_of(uri).filter(|path| path.parent() == saved.parent())?.display().to_string();
            file.of_its_desk = found.iter().filter(|finding| finding.file.as_ref() == Some(&path)).cloned().collect();
            Some(PublishDiagnosticsParams::new(uri.parse().ok()?, findings::diagnostics(file), None))
        };
        Some(self.files.iter_mut().filter_map(update).collect())
    }

    /// `None` for a notification that is not about a file's text, or that cannot be read.
    fn update_file(&mut self, Notification { method, params }: Notification) -> Option<PublishDiagnosticsParams> {
        let (uri, version, text) = match &*method {
            DidOpenTextDocument::METHOD => {
                let file = notified::<DidOpenTextDocument>(params)?.text_document;
                (file.uri, Some(file.version), Some(file.text))
            }
            DidChangeTextDocument::METHOD => {
                let mut params = notified::<DidChangeTextDocument>(params)?;
                let text = params.content_changes.pop()?.text;
                (params.text_document.uri, Some(params.text_document.version), Some(text))
            }
            DidCloseTextDocument::METHOD => (notified::<DidCloseTextDocument>(params)?.text_document.uri, None, None),
            _ => return None,
        };
        let earlier = self.files.remove(uri.as_str());
        let file = text.map(|text| OpenFile::new(uri.as_str(), &text, earlier));
        let diagnostics = file.as_ref().map(findings::diagnostics).unwrap_or_default();
        self.files.extend(file.map(|file| (uri.as_str().into(), file)));
        Some(PublishDiagnosticsParams { uri, diagnostics, version })
    }
}

fn description() -> InitializeResult {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::FULL),
        save: Some(true.into()),
        ..Default::default()
    };
    let completion = CompletionOptions { trigger_characters: Some(vec![".".into(), "{".into()]), ..Default::default() };
    let actions = CodeActionOptions { code_action_kinds: Some(vec![CodeActionKind::QUICKFIX]), ..Default::default() };
    InitializeResult {
        capabilities: ServerCapabilities {
            position_encoding: Some(PositionEncodingKind::UTF16),
            text_document_sync: Some(sync.into()),
            completion_provider: Some(completion),
            hover_provider: Some(true.into()),
            code_action_provider: Some(actions.into()),
            ..Default::default()
        },
        server_info: Some(ServerInfo { name: "mailda".into(), version: Some(env!("CARGO_PKG_VERSION").into()) }),
    }
}

fn handle<R: RequestType>(params: Value, answer: impl FnOnce(R::Params) -> R::Result) -> Result<Value, ResponseError> {
    let params = read_params(params).map_err(|why| framing::error(ErrorCode::InvalidParams, why))?;
    Ok(json!(answer(params)))
}

fn notified<N: NotificationType>(params: Value) -> Option<N::Params> {
    read_params(params).ok()
}

/// Some editors leave brackets, spaces or accents in a file's URI, which `lsp_types` refuses unless they are encoded.
fn read_params<T: DeserializeOwned>(mut params: Value) -> serde_json::Result<T> {
    if let Some(Value::String(uri)) = params.pointer_mut("/textDocument/uri")
        && uri.parse::<Uri>().is_err()
    {
        *uri = utf8_percent_encode(uri, NOT_IN_A_PATH).to_string();
    }
    serde_json::from_value(params)
}
