//! A guest's WebSocket. One thread reads it and another writes, so that the game's thread never waits.

use std::{
    io::{self, Read, Write},
    net::{Shutdown, TcpStream},
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicUsize, Ordering::Relaxed},
        mpsc::{self, Receiver, Sender, SyncSender, TryRecvError},
    },
    thread,
    time::Duration,
};

use tungstenite::{
    Message, WebSocket,
    handshake::derive_accept_key,
    protocol::{Role, WebSocketConfig},
};

use crate::sharing::{Closed, Connection, MAX_GUEST_MESSAGE_BYTES};

const MAX_UNREAD_MESSAGES: usize = 256;
const MAX_UNSENT_BYTES: usize = 256 << 10;
/// How long a socket stays open after its last message. Closing it with input unread could lose that message.
pub const LINGER: Duration = Duration::from_millis(250);

/// The game's end of the connection.
struct Channels {
    incoming: Receiver<Vec<u8>>,
    outgoing: Sender<Vec<u8>>,
    unsent_bytes: Arc<AtomicUsize>,
}

impl Connection for Channels {
    fn receive(&mut self) -> Result<Option<Vec<u8>>, Closed> {
        match self.incoming.try_recv() {
            Ok(message) => Ok(Some(message)),
            Err(TryRecvError::Empty) => Ok(None),
            Err(TryRecvError::Disconnected) => Err(Closed),
        }
    }

    fn has_room(&self) -> bool {
        self.unsent_bytes.load(Relaxed) < MAX_UNSENT_BYTES
    }

    fn send(&mut self, message: Vec<u8>) {
        self.unsent_bytes.fetch_add(message.len(), Relaxed);
        _ = self.outgoing.send(message);
    }
}

/// The reading thread writes too, when it answers a ping. So each write is whole, and under a lock.
#[derive(Clone)]
struct SharedStream(Arc<(TcpStream, Mutex<()>)>);

impl SharedStream {
    fn socket(&self) -> &TcpStream {
        &self.0.0
    }
}

impl Read for SharedStream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.socket().read(buffer)
    }
}

impl Write for SharedStream {
    /// A timeout must not look like a socket that is worth another try.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let _lock = self.0.1.lock().unwrap_or_else(PoisonError::into_inner);
        self.socket().write_all(bytes).map_err(io::Error::other)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Completes the handshake, hands the game its end, and writes until the game drops that. `rest` has been read already.
pub fn run(
    stream: TcpStream,
    key: &[u8],
    rest: Vec<u8>,
    permit: Arc<()>,
    guests: &Sender<Box<dyn Connection>>,
) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let mut stream = SharedStream(Arc::new((stream, Mutex::default())));
    let head = format!(
        "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\
         Sec-WebSocket-Accept: {}\r\n\r\n",
        derive_accept_key(key)
    );
    stream.write_all(head.as_bytes())?;

    let config = WebSocketConfig::default()
        .read_buffer_size(MAX_GUEST_MESSAGE_BYTES)
        .max_frame_size(Some(MAX_GUEST_MESSAGE_BYTES))
        .max_message_size(Some(MAX_GUEST_MESSAGE_BYTES));
    let reader = WebSocket::from_partially_read(stream.clone(), rest, Role::Server, Some(config));
    let (received, incoming) = mpsc::sync_channel(MAX_UNREAD_MESSAGES);
    let reader_permit = permit.clone();
    thread::Builder::new().spawn(move || {
        read_messages(reader, &received);
        drop(reader_permit);
    })?;

    let (outgoing, to_write) = mpsc::channel();
    let unsent_bytes = Arc::new(AtomicUsize::new(0));
    _ = guests.send(Box::new(Channels { incoming, outgoing, unsent_bytes: unsent_bytes.clone() }));
    let writer = WebSocket::from_raw_socket(stream.clone(), Role::Server, Some(config));
    _ = write_messages(writer, to_write, &unsent_bytes);
    thread::sleep(LINGER);
    stream.socket().shutdown(Shutdown::Both)
}

/// Whatever is not binary goes on as an empty message, so that it counts toward the guest's limit.
fn read_messages(mut socket: WebSocket<SharedStream>, received: &SyncSender<Vec<u8>>) {
    loop {
        let bytes = match socket.read() {
            Ok(Message::Binary(bytes)) => bytes.into(),
            Ok(Message::Close(_)) | Err(_) => return,
            Ok(_) => Vec::new(),
        };
        if received.send(bytes).is_err() {
            return;
        }
    }
}

fn write_messages(
    mut socket: WebSocket<SharedStream>,
    messages: Receiver<Vec<u8>>,
    unsent_bytes: &AtomicUsize,
) -> tungstenite::Result<()> {
    for message in messages {
        let length = message.len();
        socket.send(Message::binary(message))?;
        unsent_bytes.fetch_sub(length, Relaxed);
    }
    socket.close(None)
}
