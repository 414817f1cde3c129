//! An LMTP client that delivers distinct 4 KB messages as fast as they are taken.

use crate::Result;
use std::{
    hash::{BuildHasher, RandomState},
    io::{self, BufRead, BufReader, Write},
    net::{SocketAddr, TcpStream},
    thread,
    time::{Duration, Instant},
};

pub(super) const MAILBOX: &str = "enquiries@example.com";
/// The messages and connections of each load.
pub(super) const LOADS: [(usize, usize); 2] = [(1000, 1), (3200, 16)];

pub(super) fn await_greeting(address: SocketAddr) -> Result {
    for _ in 0..20_000 {
        if let Ok(stream) = TcpStream::connect(address) {
            return Ok(exchange(&mut BufReader::new(stream), "", &["220"])?);
        }
        thread::sleep(Duration::from_micros(200));
    }
    Err(format!("nothing listens on {address}").into())
}

fn exchange(link: &mut BufReader<TcpStream>, said: &str, codes: &[&str]) -> io::Result<()> {
    link.get_mut().write_all(said.as_bytes())?;
    let mut replies = link.lines().filter(|line| line.as_ref().map_or(true, |line| line.get(3..4) != Some("-")));
    codes.iter().try_for_each(|code| match replies.next().transpose()? {
        Some(reply) if reply.starts_with(code) => Ok(()),
        other => Err(io::Error::other(format!("expected {code}, got {other:?}"))),
    })
}

fn connection(address: SocketAddr, messages: usize) -> io::Result<()> {
    let mut link = BufReader::new(TcpStream::connect(address)?);
    let keys = RandomState::new();
    let body = format!("{}\r\n", "word ".repeat(15)).repeat(52);
    link.get_ref().set_nodelay(true)?;
    exchange(&mut link, "", &["220"])?;
    exchange(&mut link, "LHLO bench.example\r\n", &["250"])?;
    for key in (0..messages).map(|number| format!("{:016x}", keys.hash_one(number))) {
        exchange(
            &mut link,
            &format!("MAIL FROM:<{key}@example.org>\r\nRCPT TO:<{MAILBOX}>\r\nDATA\r\n"),
            &["250", "250", "354"],
        )?;
        let head = format!(
            "From: {key}@example.org\r\nTo: {MAILBOX}\r\nSubject: Order {key}\r\nMessage-ID: <{key}@example.org>\r\n"
        );
        exchange(&mut link, &format!("{head}\r\n{body}.\r\n"), &["250"])?;
    }
    Ok(())
}

/// Messages a second.
pub(super) fn deliver(address: SocketAddr, messages: usize, connections: usize) -> Result<f64> {
    let started = Instant::now();
    let clients: Vec<_> =
        (0..connections).map(|_| thread::spawn(move || connection(address, messages / connections))).collect();
    for client in clients {
        client.join().map_err(|_| "a client panicked")??;
    }
    Ok(messages as f64 / started.elapsed().as_secs_f64())
}
