//! A socket that keeps its owner alive while it waits, and gives up on a server that has gone silent.

use budgets::{
    ACCOUNT_HEARTBEAT_MILLISECONDS, IMAP_COMMAND_SECONDS, IMAP_CONNECT_TIMEOUT_SECONDS, IMAP_SILENCE_SECONDS,
};
use mailda_base::clock::Time;
use std::{
    cell::Cell,
    io::{self, ErrorKind, Read, Write},
    net::{TcpStream, ToSocketAddrs},
    rc::Rc,
    sync::mpsc::{self, RecvTimeoutError},
    time::Duration,
};

/// Called several times a second while a server is awaited. Gives the time, or `None` to break off.
pub(crate) type Heartbeat<'a> = &'a dyn Fn() -> Option<Time>;

/// How long the socket waits. The layers above TLS set it.
pub(super) struct Timeouts<'a> {
    heartbeat: Heartbeat<'a>,
    /// `None` to come back after one heartbeat, with [`ErrorKind::WouldBlock`].
    pub(super) silence: Cell<Option<Duration>>,
    deadline: Cell<Time>,
}

impl Timeouts<'_> {
    pub(super) fn now(&self) -> io::Result<Time> {
        (self.heartbeat)().ok_or_else(|| io::Error::other("the wait was broken off"))
    }

    pub(super) fn begin_command(&self) -> io::Result<()> {
        self.silence.set(Some(IMAP_SILENCE_SECONDS.duration()));
        self.now().map(|now| self.deadline.set(now.plus(IMAP_COMMAND_SECONDS.duration())))
    }

    fn wait_for<T>(&self, mut attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
        let timed_out = |words: String| Err(io::Error::new(ErrorKind::TimedOut, words));
        let began = self.now()?;
        if began > self.deadline.get() {
            return timed_out(format!("its answer went on past {IMAP_COMMAND_SECONDS}"));
        }
        loop {
            match (attempt(), self.silence.get()) {
                (Err(error), Some(silence)) if error.kind() == ErrorKind::WouldBlock => {
                    if self.now()? >= began.plus(silence) {
                        return timed_out(format!("it was silent for {} seconds", silence.as_secs()));
                    }
                }
                (done, _) => return done,
            }
        }
    }
}

pub(super) struct Socket<'a> {
    stream: TcpStream,
    pub(super) timeouts: Rc<Timeouts<'a>>,
}

impl<'a> Socket<'a> {
    pub(super) fn connect(host: &str, port: u16, heartbeat: Heartbeat<'a>) -> io::Result<Self> {
        let timeouts = Rc::new(Timeouts { heartbeat, silence: Cell::default(), deadline: Time(0).into() });
        timeouts.begin_command()?;
        // Neither looking a name up nor connecting can be woken, so another thread does them.
        let (sender, opened) = mpsc::channel();
        let host = host.to_string();
        std::thread::Builder::new().spawn(move || _ = sender.send(open(&host, port)))?;
        let stream = timeouts.wait_for(|| match opened.recv_timeout(ACCOUNT_HEARTBEAT_MILLISECONDS.duration()) {
            Err(RecvTimeoutError::Timeout) => Err(ErrorKind::WouldBlock.into()),
            opened => opened.map_err(io::Error::other)?,
        })?;
        Ok(Self { stream, timeouts })
    }
}

fn open(host: &str, port: u16) -> io::Result<TcpStream> {
    let mut opened = Err(io::Error::other("its name has no address"));
    for address in (host, port).to_socket_addrs()? {
        opened = opened.or_else(|_| TcpStream::connect_timeout(&address, IMAP_CONNECT_TIMEOUT_SECONDS.duration()));
    }
    let stream = opened?;
    let heartbeat = Some(ACCOUNT_HEARTBEAT_MILLISECONDS.duration());
    stream.set_read_timeout(heartbeat).and(stream.set_write_timeout(heartbeat)).and(stream.set_nodelay(true))?;
    Ok(stream)
}

impl Read for Socket<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.timeouts.wait_for(|| self.stream.read(buffer))
    }
}

impl Write for Socket<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.timeouts.wait_for(|| self.stream.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
