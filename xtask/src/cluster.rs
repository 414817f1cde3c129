//! A private PostgreSQL on 127.0.0.1, which is gone when dropped. It is the one that `pg_config` on PATH belongs to.

use crate::Result;
use std::{
    io,
    net::{SocketAddr, TcpListener},
    os::unix::{
        fs::{MetadataExt, chown},
        process::CommandExt,
    },
    path::PathBuf,
    process::Command,
    sync::atomic::{AtomicUsize, Ordering},
};
use tempfile::TempDir;

pub(crate) struct Cluster {
    pub(crate) address: SocketAddr,
    programs: PathBuf,
    folder: TempDir,
    owner: u32,
    databases: AtomicUsize,
}

pub(crate) fn free_address() -> io::Result<SocketAddr> {
    TcpListener::bind("127.0.0.1:0")?.local_addr()
}

fn output_of(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let done = command.output().map_err(|error| format!("{program}: {error}. Install `postgresql`."))?;
    if !done.status.success() {
        return Err(format!("{program}: {}", String::from_utf8_lossy(&done.stderr)).into());
    }
    Ok(String::from_utf8(done.stdout)?.trim().into())
}

impl Cluster {
    pub(crate) fn start() -> Result<Self> {
        let programs = output_of(Command::new("pg_config").arg("--bindir"))?.into();
        let folder = tempfile::tempdir()?;
        let owner = match folder.path().metadata()?.uid() {
            // PostgreSQL will not run as root.
            0 => output_of(Command::new("id").args(["-u", "nobody"]))?.parse()?,
            user => user,
        };
        chown(&folder, Some(owner), None)?;
        let cluster = Self { address: free_address()?, programs, folder, owner, databases: AtomicUsize::default() };
        // A language's order of words, as most real servers have, shows up any query that relies on that of bytes.
        let locale = ["--encoding=UTF8", "--locale=C", "--locale-provider=icu", "--icu-locale=en"];
        output_of(cluster.tool("initdb").args(["--auth=trust", "--username=postgres"]).args(locale))?;
        let options = format!("-h 127.0.0.1 -p {} -k '' -N 300", cluster.address.port());
        output_of(cluster.tool("pg_ctl").args(["start", "--wait", "--log=log", "-o", &options]))?;
        Ok(cluster)
    }

    fn tool(&self, name: &str) -> Command {
        let mut command = Command::new(self.programs.join(name));
        command.uid(self.owner).current_dir(&self.folder).env("PGDATA", self.folder.path().join("data"));
        command
    }

    /// The URL of a new, empty database.
    pub(crate) fn new_database(&self) -> Result<String> {
        let name = format!("node{}", self.databases.fetch_add(1, Ordering::Relaxed));
        let server = format!("postgres://postgres@{}", self.address);
        output_of(self.tool("createdb").arg(format!("--maintenance-db={server}/postgres")).arg(&name))?;
        Ok(format!("{server}/{name}"))
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        _ = self.tool("pg_ctl").args(["stop", "--mode=immediate"]).output();
    }
}
