//! A way to the test's PostgreSQL that can be cut, and that can speak TLS for it.

use super::*;
use std::{io, sync::Arc};
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt},
    net::{TcpListener, TcpStream},
    sync::watch,
};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Passage {
    Open,
    Cut,
    /// After this many commits, the client of the next hears only the connection close. Then it is open again.
    LosingACommit(usize),
}

pub(crate) struct Gateway {
    /// The database's URL, through here.
    pub(crate) url: String,
    pub(crate) address: String,
    passage: watch::Sender<Passage>,
}

impl Gateway {
    pub(crate) fn to(folder: &Folder, tls: Option<Arc<rustls::ServerConfig>>) -> Self {
        let url = folder.url();
        let server = url.split('/').nth(2).unwrap().rsplit('@').next().unwrap().to_string();
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let (address, passage) = (listener.local_addr().unwrap().to_string(), watch::Sender::new(Passage::Open));
        let gateway = Self { url: url.replace(&server, &address), address, passage: passage.clone() };
        let serve = async move {
            listener.set_nonblocking(true).unwrap();
            let listener = TcpListener::from_std(listener).unwrap();
            while let Ok((client, _)) = listener.accept().await {
                tokio::spawn(admit(client, tls.clone(), server.clone(), passage.clone()));
            }
        };
        std::thread::spawn(|| {
            tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(serve)
        });
        gateway
    }

    /// Gives what it was.
    pub(crate) fn set(&self, passage: Passage) -> Passage {
        self.passage.send_replace(passage)
    }
}

async fn admit(
    mut client: TcpStream,
    tls: Option<Arc<rustls::ServerConfig>>,
    server: String,
    passage: watch::Sender<Passage>,
) -> io::Result<()> {
    const TLS_REQUEST: u64 = 8 << 32 | 80_877_103;
    let server = TcpStream::connect(server).await?;
    client.set_nodelay(true).and(server.set_nodelay(true))?;
    let Some(tls) = tls else { return join(client, server, passage).await };
    if client.read_u64().await? != TLS_REQUEST {
        return Ok(());
    }
    client.write_all(b"S").await?;
    join(tokio_rustls::TlsAcceptor::from(tls).accept(client).await?, server, passage).await
}

async fn join(
    mut client: impl AsyncRead + AsyncWrite + Unpin,
    mut server: TcpStream,
    passage: watch::Sender<Passage>,
) -> io::Result<()> {
    let (mut asked, mut answered, mut changes) = (vec![0; 1 << 16], vec![0; 1 << 16], passage.subscribe());
    loop {
        tokio::select! {
            biased;
            () = async { _ = changes.wait_for(|passage| *passage == Passage::Cut).await } => return Ok(()),
            length = client.read(&mut asked) => match length? {
                0 => return Ok(()),
                length => server.write_all(&asked[..length]).await?,
            },
            length = server.read(&mut answered) => {
                let answer = &answered[..length?];
                let is_commit = answer.windows(7).any(|tag| tag == b"COMMIT\0");
                let now = *passage.borrow();
                if let (true, Passage::LosingACommit(spared)) = (is_commit, now) {
                    passage.send_replace(spared.checked_sub(1).map_or(Passage::Open, Passage::LosingACommit));
                }
                if answer.is_empty() || is_commit && now == Passage::LosingACommit(0) {
                    return Ok(());
                }
                client.write_all(answer).await?;
                client.flush().await?;
            }
        }
    }
}
