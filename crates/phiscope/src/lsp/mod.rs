//! The language server. `handlers` maps each method to `ide`. The other modules are what handlers
//! stand on, and none of them knows a handler.

mod annotations;
mod client;
mod confirmations;
mod convert;
mod diagnostic;
mod documents;
mod errors;
mod files;
mod folders;
mod framing;
mod handlers;
mod json;
mod llvm_choice;
mod markup;
mod modules;
mod pairs;
mod previews;
mod progress;
mod projects;
mod protocol;
mod publishing;
mod recent;
mod reductions;
mod scratch;
mod server;
mod settings;
mod snapshot;
mod support;
mod transport;
mod verification;
mod workspace;

use std::{io, panic};

use self::server::Server;
use self::snapshot::Snapshot;
pub(crate) use self::transport::Ending;

/// Serves one client on stdio.
pub(crate) fn serve() -> io::Result<Ending> {
    panic::set_hook(Box::new(|panic| tracing::error!("{panic}")));
    crate::memory::return_freed_memory();
    let (service, socket) = handlers::service();
    let scratch = service.inner().scratch.clone();
    let ending = transport::serve(service, socket);
    scratch.remove();
    ending
}
