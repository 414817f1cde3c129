//! Requests to a scratch Node's console.

use super::node::{Node, Server};
use crate::Result;
use std::{
    io::{Read, Write},
    net::TcpStream,
};

pub(super) fn http(server: &Server, request: &str, header: &str, body: &str) -> Result<String> {
    let mut stream = TcpStream::connect(server.http)?;
    let mut response = String::new();
    stream.write_all(
        format!("{request} HTTP/1.0\r\n{header}\r\nContent-Length: {}\r\n\r\n{body}", body.len()).as_bytes(),
    )?;
    stream.read_to_string(&mut response)?;
    if matches!(response.get(9..12), Some("200" | "303")) {
        Ok(response)
    } else {
        Err(format!("{request}: {response}").into())
    }
}

pub(super) fn sign_in(node: &Node, server: &Server) -> Result<String> {
    let token = node.call("token create admin@example.com")?;
    let response = http(
        server,
        "POST /sign-in",
        "Host: bench",
        &format!("token={}", token["token"].as_str().unwrap_or_default()),
    )?;
    Ok(format!(
        "Cookie: {}",
        response.split("set-cookie: ").nth(1).and_then(|rest| rest.split(';').next()).ok_or("no cookie")?
    ))
}
