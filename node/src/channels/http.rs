//! The HTTP API, with one route for each command of the catalogue, and the server that it shares with the console.

use super::{
    console,
    listener::{self, Connection, Standing},
    serve::Bell,
};
use crate::{
    commands::Node,
    error::{Error, Result, invalid},
};
use axum::{
    Router,
    body::{Body, Bytes, HttpBody},
    extract::{Request, State},
    http::{HeaderValue, Method, StatusCode, header},
    response::{IntoResponse, Response},
    routing::{MethodFilter, any, get, on},
};
use budgets::{Budget, HTTP_MAX_BODY_BYTES, HTTP_MAX_CONNECTIONS, HTTP_REQUEST_SECONDS, HTTP_WORKERS};
use contract::{API_PREFIX, Access, CATALOGUE, Command, Refusal, RefusalKind};
use hyper::service::{Service, service_fn};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use parking_lot::Mutex;
use serde_json::json;
use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
};
use tokio::{
    net::{TcpListener, TcpStream},
    sync::{Semaphore, watch},
};

/// The handles that commands run on, off the thread that does the sockets.
pub(super) struct Pool {
    idle: Mutex<Vec<Node>>,
    turns: Arc<Semaphore>,
    bell: Bell,
}

impl Pool {
    pub(super) fn new(node: &Node, bell: Bell) -> Result<Arc<Self>> {
        let idle = (0..HTTP_WORKERS.size()).map(|_| node.try_clone()).collect::<Result<_>>()?;
        Ok(Arc::new(Self { idle: Mutex::new(idle), turns: Arc::new(Semaphore::new(HTTP_WORKERS.size())), bell }))
    }

    pub(super) async fn run<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Node) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let broke = || Error::failed("running the command", "it ended unexpectedly");
        let (pool, turn) = (self.clone(), self.turns.clone().acquire_owned().await.map_err(|_| broke())?);
        let task = tokio::task::spawn_blocking(move || {
            let node = pool.idle.lock().pop()?;
            let outcome = catch_unwind(AssertUnwindSafe(|| work(&node))).ok();
            pool.idle.lock().push(node);
            drop(turn);
            outcome
        });
        task.await.ok().flatten().ok_or_else(broke)?
    }

    pub(super) fn wake_workers(&self) {
        self.bell.runner.unpark();
        self.bell.dispatcher.unpark();
    }
}

pub(super) async fn listen(socket: TcpListener, pool: Arc<Pool>, stopping: watch::Receiver<bool>) {
    let openapi = Bytes::from(contract::openapi().to_string());
    let mut router = Router::new()
        .route(
            "/healthz",
            get(|State(pool): State<Arc<Pool>>| async move {
                respond(pool.run(Node::ping).await.map(|()| json!({"ok": true}).to_string()))
            }),
        )
        .route(
            &format!("{API_PREFIX}openapi.json"),
            get(|| async move { ([(header::CONTENT_TYPE, "application/json")], openapi) }),
        )
        .route("/api/{*unknown}", any(|| async { respond(Err(no_such_command())) }));
    for command in CATALOGUE {
        let methods =
            if command.access == Access::Read { MethodFilter::POST.or(MethodFilter::GET) } else { MethodFilter::POST };
        let handler = move |State(pool), request| async move { respond(call(command, pool, request).await) };
        router = router.route(&format!("{API_PREFIX}{}", command.name), on(methods, handler));
    }
    let router = router.fallback(console::handle).with_state(pool);
    listener::accept(socket, HTTP_MAX_CONNECTIONS, stopping, |stream, connection| {
        serve(stream, router.clone(), connection)
    })
    .await;
}

async fn serve(stream: TcpStream, router: Router, connection: Connection) {
    let (router, marked) = (TowerToHyperService::new(router), connection.clone());
    let service = service_fn(move |request| {
        marked.mark(Standing::Active);
        router.call(request)
    });
    let mut server = hyper::server::conn::http1::Builder::new();
    server.timer(TokioTimer::new()).header_read_timeout(HTTP_REQUEST_SECONDS.duration());
    let mut served = std::pin::pin!(server.serve_connection(TokioIo::new(stream), service));
    tokio::select! {
        _ = served.as_mut() => {}
        () = connection.stopping() => {
            served.as_mut().graceful_shutdown();
            _ = served.await;
        }
    }
}

fn no_such_command() -> Error {
    let fix = format!("{API_PREFIX}openapi.json lists the commands.");
    RefusalKind::NotFound
        .refusal("E_NO_SUCH_COMMAND", "there is no such command", "Each command has one exact path.", fix)
        .into()
}

/// The caller is known before their body is read.
async fn call(command: &'static Command, pool: Arc<Pool>, request: Request) -> Result<String> {
    let (head, body) = request.into_parts();
    let credentials = head.headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let token = credentials
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .map(|(_, token)| token.to_string())
        .unwrap_or_default();
    let first_look = token.clone();
    pool.run(move |node| node.authenticate(&first_look)).await?;
    let body = read_body(body, HTTP_MAX_BODY_BYTES).await?;
    let response = pool.run(move |node| {
        let query = head.uri.query().unwrap_or_default();
        let request = match head.method {
            Method::POST if !query.is_empty() => {
                return Err(command.bad_request("a POST takes its parameters in its body").into());
            }
            Method::POST if !body.is_empty() => serde_json::from_slice(&body)
                .map_err(|error| command.bad_request(&format!("it is not JSON: {error}")))?,
            _ => command.request_from_text(fields(query.as_bytes()))?,
        };
        // Again, since the token may have been revoked while the body arrived.
        node.call_json(Some(&node.authenticate(&token)?.email), command, request)
    });
    let response = response.await;
    if command.access == Access::Write {
        tracing::info!(command = command.name, done = response.is_ok(), "command called");
        pool.wake_workers();
    }
    response
}

pub(super) fn fields(encoded: &[u8]) -> Vec<(String, String)> {
    url::form_urlencoded::parse(encoded).into_owned().collect()
}

pub(super) async fn read_body(body: Body, limit: Budget) -> Result<Bytes> {
    let too_large = || Error::from(Refusal::over_budget(limit, "the body is too large or was cut short", "Send less."));
    if body.size_hint().lower() > limit.value() {
        return Err(too_large());
    }
    let too_slow = |_| {
        invalid(
            "E_BAD_REQUEST",
            format!("the body took longer than {HTTP_REQUEST_SECONDS}"),
            "A slow request holds a connection.",
            "Send it at once.",
        )
    };
    tokio::time::timeout(HTTP_REQUEST_SECONDS.duration(), axum::body::to_bytes(body, limit.size()))
        .await
        .map_err(too_slow)?
        .map_err(|_| too_large())
}

/// The status of an error, and the error as a refusal.
pub(super) fn status_of(error: Error) -> (StatusCode, Refusal) {
    let status = match &error {
        Error::Refused(refusal) => {
            StatusCode::from_u16(refusal.kind.status()).unwrap_or(StatusCode::UNPROCESSABLE_ENTITY)
        }
        Error::Failed(failure) => {
            tracing::error!(error = %failure, "a request failed");
            StatusCode::SERVICE_UNAVAILABLE
        }
    };
    (status, error.into_refusal())
}

fn respond(outcome: Result<String>) -> Response {
    let (status, body) = outcome.map_err(status_of).map_or_else(
        |(status, refusal)| (status, json!({"error": refusal}).to_string()),
        |body| (StatusCode::OK, body),
    );
    let headers = [
        (header::CONTENT_TYPE, "application/json"),
        (header::CACHE_CONTROL, "no-store"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    let mut response = (status, headers, body).into_response();
    if status == StatusCode::UNAUTHORIZED {
        response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    response
}
