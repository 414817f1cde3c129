//! Old mail by `import` and by a first fetch from Dovecot, and then new mail under IDLE. It needs root and `openssl`.

use super::{dovecot::Peer, load::MAILBOX, node::Node, peak_mebibytes, report, seconds};
use crate::{Result, cluster::free_address, root};
use std::{
    fs,
    io::{BufRead, BufReader, Write},
    net::{SocketAddr, TcpStream},
    os::unix::fs::PermissionsExt,
    path::Path,
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

const PAUSE: Duration = Duration::from_millis(10);

/// 4 KB, in threads of three.
fn letter(number: usize) -> String {
    let thread = number - number % 3;
    let body = format!("{}\r\n", "word ".repeat(15)).repeat(52);
    let sender = format!("customer{thread}@example.org");
    format!(
        "Return-Path: <{sender}>\r\nFrom: {sender}\r\nTo: {MAILBOX}\r\nSubject: Order {thread}\r\n\
         Message-ID: <{number}@example.org>\r\nReferences: <{thread}@example.org>\r\n\r\n{body}"
    )
}

fn put(maildir: &Path, part: &str, number: usize) -> Result {
    let path = |part: &str| maildir.join(part).join(format!("{}.bench", 1_700_000_000 + number));
    Ok(fs::write(path("tmp"), letter(number)).and_then(|()| fs::rename(path("tmp"), path(part)))?)
}

fn import(maildir: &Path, messages: usize) -> Result {
    let node = Node::new()?;
    let started = Instant::now();
    let mut peak = 0.0;
    let mut process = node.binary().args(["import", MAILBOX]).arg(maildir).stdout(Stdio::null()).spawn()?;
    while process.try_wait()?.is_none() {
        peak = peak_mebibytes(process.id()).unwrap_or(peak);
        thread::sleep(PAUSE);
    }
    let rate = messages as f64 / started.elapsed().as_secs_f64();
    if node.call("status")?["messages"] != messages {
        return Err("the import left messages out".into());
    }
    println!("import of {messages}: {rate:.0} a second, in {peak:.0} MiB");
    Ok(())
}

/// Lets one client sign in, which is all that connecting asks of SMTP.
fn smtp_server(folder: &Path, address: SocketAddr) -> Result<Child> {
    let arguments = format!("s_server -quiet -cert cert.pem -key key.pem -accept {address}");
    let mut command = Command::new("openssl");
    command.args(arguments.split(' ')).current_dir(folder).stderr(Stdio::null());
    let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let (mut say, heard) = server.stdin.take().zip(server.stdout.take()).ok_or("openssl has no pipes")?;
    thread::spawn(move || {
        say.write_all(b"220 bench\r\n")?;
        BufReader::new(heard).lines().try_for_each(|line| match line?.get(..4) {
            Some("EHLO") => say.write_all(b"250-bench\r\n250 AUTH PLAIN\r\n"),
            Some("AUTH") => say.write_all(b"235 welcome\r\n"),
            _ => say.write_all(b"221 bye\r\n"),
        })
    });
    Ok(server)
}

fn imap_server(folder: &Path, address: SocketAddr) -> Result<Peer> {
    let certify = "req -x509 -newkey rsa:2048 -nodes -subj /CN=bench -addext subjectAltName=IP:127.0.0.1 -keyout \
        key.pem -out cert.pem";
    Command::new("openssl").args(certify.split(' ')).current_dir(folder).output()?;
    let config = fs::read_to_string(root().join("node/tests/dovecot.conf"))?.replace("ROOT", &folder.to_string_lossy());
    fs::write(
        folder.join("dovecot.conf"),
        config.replace("IMAPS_PORT", &address.port().to_string()).replace("IMAP_PORT", "0"),
    )?;
    fs::write(folder.join("oauth.conf"), "introspection_mode = post\nintrospection_url = http://127.0.0.1:1\n")?;
    Peer::start(&folder.join("dovecot.conf"))
}

fn connect(node: &Node, folder: &Path, imap: SocketAddr) -> Result {
    let smtp = free_address()?;
    let ca = folder.join("cert.pem");
    let mut smtp_server = smtp_server(folder, smtp)?;
    thread::sleep(PAUSE * 50);
    TcpStream::connect(imap)?;
    let servers = format!("--imap imaps://{imap}?ca={} --smtp smtps://{smtp}", ca.display());
    let arguments = format!("mailbox connect {MAILBOX} {servers} --since 2000-01-01 --password-stdin");
    let mut process = node.binary().args(arguments.split(' ')).stdin(Stdio::piped()).stdout(Stdio::null()).spawn()?;
    process.stdin.take().ok_or("no pipe")?.write_all(b"secret\n")?;
    let is_connected = process.wait()?.success();
    smtp_server.kill().and_then(|()| smtp_server.wait())?;
    if is_connected { Ok(()) } else { Err("the mailbox was not connected".into()) }
}

fn await_messages(node: &Node, count: usize, pause: Duration) -> Result {
    while node.call("status")?["messages"] != count {
        thread::sleep(pause);
    }
    Ok(())
}

fn fetch(folder: &Path, messages: usize) -> Result {
    let node = Node::new()?;
    let address = free_address()?;
    let _imap = imap_server(folder, address)?;
    connect(&node, folder, address)?;
    let server = node.serve()?;
    let rate = messages as f64 / seconds(|| await_messages(&node, messages, PAUSE * 20))?;
    println!("first fetch of {messages}: {rate:.0} a second, in {:.0} MiB", peak_mebibytes(server.process.id())?);

    let delay = |number| {
        thread::sleep(Duration::from_secs(1));
        seconds(|| put(&folder.join("mail"), "new", number).and_then(|()| await_messages(&node, number + 1, PAUSE)))
    };
    report("new mail under IDLE", (messages..messages + 11).map(delay).collect::<Result<_>>()?);
    Ok(())
}

pub(super) fn run() -> Result {
    for messages in [10_000, 100_000] {
        let folder = tempfile::tempdir()?;
        for open in ["", "mail", "mail/new", "mail/cur", "mail/tmp"].map(|name| folder.path().join(name)) {
            fs::create_dir_all(&open).and_then(|()| fs::set_permissions(&open, fs::Permissions::from_mode(0o777)))?;
        }
        let maildir = folder.path().join("mail");
        (0..messages).try_for_each(|number| put(&maildir, "cur", number))?;
        import(&maildir, messages)?;
        fetch(folder.path(), messages)?;
    }
    Ok(())
}
