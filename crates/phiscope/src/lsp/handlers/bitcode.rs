//! Gives a bitcode file as IR, through the user's `llvm-dis`.

use std::io::Read;

use toolchain::Error;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::MessageType;

use crate::lsp::files::open_regular_file;
use crate::lsp::protocol::BitcodeParams;
use crate::lsp::server::run_blocking;
use crate::lsp::{Server, errors};

/// VS Code gives extensions no text over 50 MB, and IR is several times as long as its bitcode.
const LONGEST_FOR_VIEWS: usize = 50 << 20;
/// An editor reads the text, and sends it all back.
const LONGEST_FOR_OTHERS: usize = 256 << 20;

/// A client with views gets the text, unless the file is not bitcode. Any other is shown a file.
pub(super) async fn disassemble(server: &Server, params: BitcodeParams) -> Result<Option<String>> {
    let BitcodeParams { uri, consent } = params;
    let path = uri.to_file_path().map_err(|()| errors::failed("Save the file first."))?;
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let (worker, _progress) = (server.clone(), server.progress(format!("Disassembling {name}")));
    run_blocking(move |cancel| {
        let (server, support) = (&worker, worker.support());
        let (longest, whose) = match support.views {
            true => (LONGEST_FOR_VIEWS, "VS Code gives an extension"),
            false => (LONGEST_FOR_OTHERS, "the server gives an editor"),
        };
        let too_long = || {
            errors::failed(format!(
                "As text, {name} is over {} MB, which is more than {whose}. \
                 `phiscope check` and `phiscope extract` take it.",
                longest >> 20
            ))
        };
        let (mut file, size) = open_regular_file(&uri)?;
        if size > longest as u64 {
            return Err(too_long());
        }
        let mut bytes = Vec::new();
        (file.read_to_end(&mut bytes))
            .map_err(|it| errors::failed(format!("cannot read {name}: {it}")))?;
        if !toolchain::is_bitcode(&bytes) {
            if !support.views {
                server.tell(MessageType::WARNING, format!("{name} is not LLVM bitcode."));
            }
            return Ok(None);
        }
        if support.is_untrusted && consent != Some(true) {
            let refusal =
                "In a workspace that is not trusted, llvm-dis runs only with your consent.";
            return Err(errors::failed(refusal));
        }
        let settings = server.settings();
        let disassembly = (server.opt_settings(&settings, Some(&uri)))
            .disassemble(&bytes, longest, &settings.limits(cancel))
            .map_err(|error| match error {
                Error::Flooded { .. } => too_long(),
                error => errors::failed_in_llvm(error),
            })?;
        if support.views {
            return Ok(Some(disassembly.text));
        }
        let message = format!("{name}, as {} reads it.", disassembly.engine);
        server.show_text(MessageType::INFO, message, &name, "ll", disassembly.text);
        Ok(None)
    })
    .await?
}
