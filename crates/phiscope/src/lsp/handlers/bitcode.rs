//! Gives a bitcode file as IR, through the user's `llvm-dis`.

use std::fs;

use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::MessageType;

use crate::lsp::protocol::BitcodeParams;
use crate::lsp::server::run_blocking;
use crate::lsp::{Server, errors};

/// VS Code gives extensions no text over 50 MB, and IR is several times as long as its bitcode.
const LONGEST_FOR_VIEWS: usize = 50 << 20;

/// `None` if the file is not bitcode. A client with views opens the text itself.
pub(super) async fn disassemble(server: &Server, params: BitcodeParams) -> Result<Option<String>> {
    let BitcodeParams { uri, consent } = params;
    let path = uri.to_file_path().map_err(|()| errors::failed("Save the file first."))?;
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let (worker, _progress) = (server.clone(), server.progress(format!("Disassembling {name}")));
    run_blocking(move |cancel| {
        let (server, support) = (&worker, worker.support());
        let too_long = || {
            errors::failed(format!(
                "As text, {name} is over 50 MB, which is more than VS Code gives an extension. \
                 `phiscope check` and `phiscope extract` take it."
            ))
        };
        let size = fs::metadata(&path).map_or(0, |it| it.len());
        if support.views && size > LONGEST_FOR_VIEWS as u64 {
            return Err(too_long());
        }
        let bytes =
            fs::read(&path).map_err(|it| errors::failed(format!("cannot read {name}: {it}")))?;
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
            .disassemble(&bytes, &settings.limits(cancel))
            .map_err(errors::failed_in_llvm)?;
        if !support.views {
            let message = format!("{name}, as {} reads it.", disassembly.engine);
            server.show_text(MessageType::INFO, message, &name, "ll", disassembly.text.clone());
        } else if disassembly.text.len() > LONGEST_FOR_VIEWS {
            return Err(too_long());
        }
        Ok(Some(disassembly.text))
    })
    .await?
}
