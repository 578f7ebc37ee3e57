//! The language server. `handlers` maps each method to `ide`; the rest is what they stand on.

mod convert;
mod diagnostic;
mod documents;
mod errors;
mod framing;
mod handlers;
mod json;
mod progress;
mod publishing;
mod scratch;
mod server;
mod settings;
mod transport;
mod workspace;

use std::{io, panic};

use self::server::{Server, Snapshot};
pub(crate) use self::transport::Ending;

/// Serves one client on stdio.
pub(crate) fn serve() -> io::Result<Ending> {
    panic::set_hook(Box::new(|panic| tracing::error!("{panic}")));
    let (service, socket) = handlers::service();
    let scratch = service.inner().scratch.clone();
    let ending = transport::serve(service, socket);
    scratch.remove();
    ending
}
