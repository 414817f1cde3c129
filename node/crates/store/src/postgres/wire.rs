//! Runs the driver, which is asynchronous, on the calling thread. That may be one of another runtime's.

use super::fault::Fault;
use futures_util::FutureExt;
use std::{
    future::{pending, poll_fn},
    pin::{Pin, pin},
    sync::LazyLock,
    task::{Context, Poll},
    time::Duration,
};
use tokio::{
    runtime::{Builder, Handle},
    task::coop::unconstrained,
    time::timeout,
};
use tokio_postgres::{AsyncMessage, Connection, Socket, tls::MakeTlsConnect};
use tokio_postgres_rustls::MakeRustlsConnect;

/// One thread for the process, which only says when a socket or a timer is ready.
static REACTOR: LazyLock<std::io::Result<Handle>> = LazyLock::new(|| {
    let runtime = Builder::new_current_thread().enable_all().build()?;
    let handle = runtime.handle().clone();
    std::thread::Builder::new().spawn(move || runtime.block_on(pending::<()>()))?;
    Ok(handle)
});

pub(super) fn within<T, E: Into<Fault>>(time: Duration, work: impl Future<Output = Result<T, E>>) -> Result<T, Fault> {
    let _entered = REACTOR.as_ref().map_err(|error| Fault::Unsuitable(error.to_string()))?.enter();
    pollster::block_on(unconstrained(timeout(time, work))).map_err(|_| Fault::Silent(time))?.map_err(Into::into)
}

/// A request of the driver's goes to its connection when first polled. This does that, so that the order is known.
pub(super) fn begun<F: Future>(request: F) -> impl Future<Output = F::Output> {
    let mut request = Box::pin(request);
    let early = request.as_mut().now_or_never();
    async { if let Some(output) = early { output } else { request.await } }
}

type Open = Connection<Socket, <MakeRustlsConnect as MakeTlsConnect<Socket>>::Stream>;

/// A connection's socket, which moves only while somebody waits on it.
pub(super) struct Wire(Option<Open>);

impl Wire {
    pub(super) fn new(connection: Open) -> Self {
        Self(Some(connection))
    }

    /// Sends whatever has been begun, and waits for one answer.
    pub(super) fn wait<T>(
        &mut self,
        time: Duration,
        answer: impl Future<Output = Result<T, tokio_postgres::Error>>,
    ) -> Result<T, Fault> {
        let mut answer = pin!(answer);
        let poll = |context: &mut Context| {
            if let Poll::Ready(answer) = answer.as_mut().poll(context) {
                return Poll::Ready(answer.map_err(Fault::from));
            }
            let ended = self.poll_to_end(context);
            match answer.as_mut().poll(context) {
                Poll::Ready(Err(error)) if error.is_closed() && ended.is_ready() => ended.map(Err),
                Poll::Ready(answer) => Poll::Ready(answer.map_err(Fault::from)),
                Poll::Pending => ended.map(Err),
            }
        };
        within(time, poll_fn(poll))
    }

    /// Sends whatever has been begun, and waits for nothing.
    pub(super) fn flush(&mut self) {
        _ = within(Duration::ZERO, poll_fn(|context| Poll::Ready(Ok::<_, Fault>(self.poll_to_end(context)))));
    }

    /// Once its client is gone, a connection says goodbye and ends.
    pub(super) fn await_close(&mut self, time: Duration) {
        _ = within(time, poll_fn(|context| self.poll_to_end(context).map(Ok::<_, Fault>)));
    }

    /// The payload of the next `NOTIFY`, however long that takes.
    pub(super) fn notification(&mut self) -> Result<String, Fault> {
        loop {
            let connection = self.0.as_mut().ok_or(Fault::Closed)?;
            let next = poll_fn(|context| connection.poll_message(context)).map(Option::transpose);
            if let AsyncMessage::Notification(heard) = within(Duration::MAX, next)?.ok_or(Fault::Closed)? {
                return Ok(heard.payload().into());
            }
        }
    }

    fn poll_to_end(&mut self, context: &mut Context) -> Poll<Fault> {
        let Some(connection) = &mut self.0 else { return Poll::Ready(Fault::Closed) };
        let ended = std::task::ready!(Pin::new(connection).poll(context));
        self.0 = None;
        Poll::Ready(ended.err().map_or(Fault::Closed, Fault::from))
    }
}
