//! Carries messages between stdio and tower-lsp's service, in place of its own loop.
//!
//! One thread reads and runs each handler up to its first `.await`, so edits apply and snapshots
//! are taken in the order in which they were sent. The rest of a handler is a task of its own.
//! Another thread writes from an unbounded queue, so a client that is slow to read blocks nobody.

use std::io::{self, BufWriter, Write};
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use futures::{FutureExt, SinkExt, StreamExt};
use serde::Serialize;
use tokio::runtime;
use tokio::sync::{Notify, RwLock};
use tower::Service;
use tower_lsp::jsonrpc::{Error, Request, Response};
use tower_lsp::{ClientSocket, LspService};

use super::Server;
use super::framing::{self, Incoming};

/// Enough for the deepest nesting that the parser accepts, in an unoptimised build too.
pub(super) const STACK_SIZE: usize = 16 << 20;
/// How long each step of ending may take: answering, stopping `opt`, writing.
const GRACE: Duration = Duration::from_millis(500);

pub(crate) enum Ending {
    AfterShutdown,
    Abrupt,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Outgoing {
    Request(Request),
    Response(Response),
}

#[derive(Default)]
struct Lifecycle {
    shutdown_requested: AtomicBool,
    ended: Notify,
    /// Read-locked by every request that is still to be answered.
    unanswered: Arc<RwLock<()>>,
}

/// Serves until `exit` or a signal, or until the client closes either pipe.
pub(super) fn serve(service: LspService<Server>, socket: ClientSocket) -> io::Result<Ending> {
    let runtime = runtime::Builder::new_current_thread()
        .thread_stack_size(STACK_SIZE)
        .enable_time()
        .build()?;
    let lifecycle = Arc::new(Lifecycle::default());
    let signalled = lifecycle.clone();
    ctrlc::set_handler(move || signalled.ended.notify_one()).map_err(io::Error::other)?;
    let (outgoing, queue) = mpsc::channel();
    let (to_client, mut from_client) = socket.split();

    let sender = outgoing.clone();
    runtime.spawn(to_client.for_each(move |request| {
        _ = sender.send(Some(Outgoing::Request(request)));
        async {}
    }));

    let (written, flushed) = mpsc::channel();
    let writer_lifecycle = lifecycle.clone();
    thread::Builder::new().name("writer".into()).spawn(move || {
        if let Err(error) = write_all(&queue) {
            tracing::warn!("cannot write to the client: {error}");
        }
        writer_lifecycle.ended.notify_one();
        _ = written.send(());
    })?;

    let handle = runtime.handle().clone();
    let mut dispatcher =
        Dispatcher { service, outgoing: outgoing.clone(), lifecycle: lifecycle.clone() };
    thread::Builder::new().name("reader".into()).stack_size(STACK_SIZE).spawn(move || {
        let _in_runtime = handle.enter();
        let mut input = io::stdin().lock();
        loop {
            match framing::read(&mut input) {
                Ok(Some(Incoming::Request(request))) if request.method() == "exit" => break,
                Ok(Some(Incoming::Request(request))) => dispatcher.dispatch(request),
                Ok(Some(Incoming::Response(response))) => {
                    // tower-lsp panics when the task that asked is gone.
                    let deliver = AssertUnwindSafe(|| from_client.send(response).now_or_never());
                    _ = panic::catch_unwind(deliver);
                }
                Ok(Some(Incoming::Invalid(answer))) => {
                    _ = dispatcher.outgoing.send(Some(Outgoing::Response(answer)));
                }
                Ok(None) => break,
                Err(error) => {
                    tracing::error!("cannot read from the client: {error}");
                    break;
                }
            }
        }
        dispatcher.lifecycle.ended.notify_one();
        // Freeing the documents would only delay the exit.
        std::mem::forget(dispatcher);
    })?;

    runtime.block_on(async {
        lifecycle.ended.notified().await;
        _ = tokio::time::timeout(GRACE, lifecycle.unanswered.write()).await;
    });
    // Dropping the tasks cancels their blocking work, which ends any `opt` that it runs.
    runtime.shutdown_timeout(GRACE);
    _ = outgoing.send(None);
    _ = flushed.recv_timeout(GRACE);
    Ok(match lifecycle.shutdown_requested.load(Ordering::Relaxed) {
        true => Ending::AfterShutdown,
        false => Ending::Abrupt,
    })
}

/// Writes what is queued, up to a `None`.
fn write_all(queue: &mpsc::Receiver<Option<Outgoing>>) -> io::Result<()> {
    let mut output = BufWriter::new(io::stdout().lock());
    while let Ok(Some(message)) = queue.recv() {
        framing::write(&mut output, &message)?;
        output.flush()?;
    }
    Ok(())
}

struct Dispatcher {
    service: LspService<Server>,
    outgoing: mpsc::Sender<Option<Outgoing>>,
    lifecycle: Arc<Lifecycle>,
}

impl Dispatcher {
    fn dispatch(&mut self, request: Request) {
        if request.method() == "shutdown" {
            self.lifecycle.shutdown_requested.store(true, Ordering::Relaxed);
        }
        let id = request.id().cloned();
        let unanswered = self.lifecycle.unanswered.clone().try_read_owned().ok();
        let handler = AssertUnwindSafe(self.service.call(request)).catch_unwind();
        let outgoing = self.outgoing.clone();
        let mut task = Box::pin(async move {
            let response = match handler.await {
                Ok(Ok(Some(response))) => Some(response),
                // tower-lsp swallows the answer to an unknown `$/` request.
                Ok(_) => id.map(|id| Response::from_error(id, Error::method_not_found())),
                Err(_) => id.map(|id| Response::from_error(id, super::errors::panicked())),
            };
            if let Some(response) = response {
                _ = outgoing.send(Some(Outgoing::Response(response)));
            }
            drop(unanswered);
        });
        if task.as_mut().now_or_never().is_none() {
            tokio::spawn(task);
        }
    }
}
