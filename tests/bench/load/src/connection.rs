//! As much of HTTP/1.1 as the load needs: keep-alive, and answers that state their length.

use std::io::Write;
use std::net::SocketAddr;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::Result;

const LARGEST_ANSWER: usize = 64 << 20;

pub struct Connection {
    address: SocketAddr,
    stream: Option<TcpStream>,
    /// The request, and then its answer.
    buffer: Vec<u8>,
}

struct Head {
    status: u16,
    size: usize,
    body_size: usize,
    closes: bool,
}

impl Connection {
    pub fn new(address: SocketAddr) -> Self {
        Self { address, stream: None, buffer: Vec::with_capacity(16 << 10) }
    }

    /// `line` is the method and the path. Returns the status and the body.
    pub async fn send(&mut self, line: &str, headers: &str, body: &str) -> Result<(u16, &[u8])> {
        let mut stream = match self.stream.take() {
            Some(stream) => stream,
            None => connect(self.address).await?,
        };
        let (host, length) = (self.address, body.len());
        self.buffer.clear();
        write!(self.buffer, "{line} HTTP/1.1\r\nhost: {host}\r\n{headers}content-length: {length}\r\n\r\n{body}")?;
        stream.write_all(&self.buffer).await?;
        self.buffer.clear();
        while self.buffer.len() < LARGEST_ANSWER {
            if stream.read_buf(&mut self.buffer).await? == 0 {
                return Err("the connection closed before the answer was complete".into());
            }
            if let Some(head) = Head::read(&self.buffer)?
                && self.buffer.len() >= head.size + head.body_size
            {
                self.stream = (!head.closes).then_some(stream);
                return Ok((head.status, &self.buffer[head.size..]));
            }
        }
        Err("the answer is too large".into())
    }
}

async fn connect(address: SocketAddr) -> Result<TcpStream> {
    let stream = TcpStream::connect(address).await?;
    stream.set_nodelay(true)?;
    Ok(stream)
}

impl Head {
    /// `None` while it is incomplete.
    fn read(bytes: &[u8]) -> Result<Option<Self>> {
        let mut headers = [httparse::EMPTY_HEADER; 32];
        let mut answer = httparse::Response::new(&mut headers);
        let httparse::Status::Complete(size) = answer.parse(bytes)? else { return Ok(None) };
        let header = |name| answer.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name));
        let length = header("content-length").ok_or("the answer does not state its length")?;
        Ok(Some(Self {
            status: answer.code.unwrap_or_default(),
            size,
            body_size: str::from_utf8(length.value)?.parse()?,
            closes: header("connection").is_some_and(|header| header.value.eq_ignore_ascii_case(b"close")),
        }))
    }
}
