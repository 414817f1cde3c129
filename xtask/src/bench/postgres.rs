//! Delivery on PostgreSQL beside SQLite, and the round trips that one takes.

use super::{
    load::{self, LOADS},
    median,
    node::{Node, Server},
    seconds, side_by_side,
};
use crate::{Result, cluster::Cluster};
use std::{
    io::{self, Read, Write},
    net::{Shutdown, SocketAddr, TcpListener, TcpStream},
    sync::{Arc, OnceLock, mpsc},
    thread,
    time::{Duration, Instant},
};

/// So long that all but the waiting is lost in it.
const ROUND_TRIP: Duration = Duration::from_millis(100);
/// As to a database in another building of one city.
const NEARBY: Duration = Duration::from_millis(2);
const DELIVERIES: usize = 21;

/// How late answers come. Until it is set, they come at once.
type Lag = Arc<OnceLock<Duration>>;

pub(super) fn run() -> Result {
    let cluster = Cluster::start()?;
    for (messages, connections) in LOADS {
        let rate = |node: Node| node.rate(&node.serve()?, messages, connections);
        let (postgres, sqlite) =
            side_by_side(3, || rate(Node::on_postgres(cluster.new_database()?)?), || rate(Node::new()?))?;
        println!(
            "delivery on PostgreSQL, {connections} at once: {postgres:.0} a second against SQLite's \
             {sqlite:.0}, {:.2}x",
            postgres / sqlite
        );
    }
    let (far, near) = side_by_side(3, || distant_rate(&cluster, NEARBY), || distant_rate(&cluster, Duration::ZERO))?;
    println!("with answers {NEARBY:?} late: {far:.0} a second against {near:.0}, {:.2}x", far / near);
    let waiting = time_to_accept(&cluster, ROUND_TRIP)? - time_to_accept(&cluster, Duration::ZERO)?;
    println!("round trips of one delivery until 250: {:.1}", waiting / ROUND_TRIP.as_secs_f64());
    Ok(())
}

/// A Node whose server, but not whose command line, hears from the database `delay` late.
fn served_from_afar(cluster: &Cluster, delay: Duration) -> Result<(Node, Server)> {
    let direct = cluster.new_database()?;
    let mut node = Node::on_postgres(direct.clone())?;
    let lag = Lag::default();
    let distant = delaying(cluster.address, lag.clone())?;
    node.database = Some(direct.replace(&cluster.address.to_string(), &distant.to_string()));
    let server = node.serve()?;
    node.database = Some(direct);
    // Each connection prepares a statement the first time that it runs it.
    node.deliver(&server, 256, 16)?;
    lag.get_or_init(|| delay);
    Ok((node, server))
}

fn distant_rate(cluster: &Cluster, delay: Duration) -> Result<f64> {
    let (node, server) = served_from_afar(cluster, delay)?;
    let [_, (messages, connections)] = LOADS;
    node.rate(&server, messages, connections)
}

/// The median seconds until a lone message is accepted, with the database `delay` away.
fn time_to_accept(cluster: &Cluster, delay: Duration) -> Result<f64> {
    let (node, server) = served_from_afar(cluster, delay)?;
    let mut times = Vec::new();
    for _ in 0..DELIVERIES {
        thread::sleep(delay * 5);
        times.push(seconds(|| load::deliver(server.lmtp, 1, 1))?);
        node.deliver(&server, 0, 1)?;
    }
    Ok(median(times))
}

/// An address that leads to `server`, whose answers come late.
fn delaying(server: SocketAddr, lag: Lag) -> io::Result<SocketAddr> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let address = listener.local_addr();
    let join = move |near: TcpStream| {
        let far = TcpStream::connect(server)?;
        forward(near.try_clone()?, far.try_clone()?, Lag::default()).and_then(|()| forward(far, near, lag.clone()))
    };
    thread::spawn(move || listener.incoming().try_for_each(|near| join(near?)));
    address
}

fn forward(mut from: TcpStream, mut to: TcpStream, lag: Lag) -> io::Result<()> {
    to.set_nodelay(true)?;
    let (sender, in_flight) = mpsc::channel();
    thread::spawn(move || {
        let mut buffer = [0; 1 << 16];
        while let Ok(length @ 1..) = from.read(&mut buffer) {
            _ = sender.send((Instant::now() + lag.get().copied().unwrap_or_default(), buffer[..length].to_vec()));
        }
    });
    thread::spawn(move || {
        for (due, bytes) in in_flight {
            thread::sleep(due.saturating_duration_since(Instant::now()));
            to.write_all(&bytes)?;
        }
        to.shutdown(Shutdown::Both)
    });
    Ok(())
}
