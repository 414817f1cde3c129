//! A Node behind PgBouncer in transaction mode, which gives each transaction whichever session is free.

use crate::support::*;
use mailda::contract::{SendState, request::*};
use std::{
    fs,
    net::TcpStream,
    os::unix::fs::MetadataExt,
    process::{Command, Stdio},
    thread,
};

/// Puts a pooler with three sessions between a Node and its database.
fn pool(folder: &Folder) -> Running {
    let database = url::Url::parse(&folder.url()).unwrap();
    let (port, schema) = (free_port(), folder.schema.as_ref().unwrap());
    let settings = format!(
        "[databases]\npooled = host={} port={} dbname={} user={} connect_query='SET search_path = {schema}'\n\
         [pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nauth_type = any\n\
         pool_mode = transaction\ndefault_pool_size = 3\nmax_client_conn = 200\n",
        database.host_str().unwrap(),
        database.port().unwrap_or(5432),
        &database.path()[1..],
        database.username(),
    );
    let file = folder.path().join("pgbouncer.ini");
    fs::write(&file, settings).unwrap();
    let mut command = Command::new("/usr/sbin/pgbouncer");
    // PgBouncer will not run as root.
    if file.metadata().unwrap().uid() == 0 {
        command.args(["--user", "nobody"]);
    }
    let pooler = Running(command.arg(&file).stderr(Stdio::null()).spawn().expect("install `pgbouncer`"));
    eventually("the pooler listens", || TcpStream::connect(("127.0.0.1", port)).is_ok());
    folder.set_url(&format!("postgres://anyone@127.0.0.1:{port}/pooled?sslmode=disable"));
    pooler
}

#[test]
#[ignore = "needs MAILDA_TEST_POSTGRES, and PgBouncer"]
fn two_servers_and_the_command_line_share_three_sessions() {
    let folder = Folder::new();
    let _pooler = pool(&folder);
    let office = Office::within(folder);
    office.publish(&butler([assign(ADMIN), draft("Thanks."), propose()]));
    let servers = [office.serve(""), office.serve("")];
    thread::scope(|scope| {
        for (sender, server) in servers.iter().cycle().take(4).enumerate() {
            let mut client = Client::greeting(&server.lmtp, "LHLO");
            scope.spawn(move || (0..20).for_each(|it| assert_eq!(client.deliver(&format!("m{sender}-{it}")), 250)));
        }
        (0..5).for_each(|_| assert_eq!(office.mailda("case list").exit, 0));
    });
    let sends = || office.node.call(GetStatus::new()).unwrap().sends;
    eventually("each reply waits", || sends() == [(SendState::Awaiting, 80)].into());
    office.node.call(AuditVerify::new()).unwrap();
    let log: String = servers.iter().flat_map(|server| server.log.try_iter()).collect();
    assert!(!log.contains("ERROR") && !log.contains("WARN"), "{log}");
}
