//! `workspace/executeCommand`. Each command takes at most one argument.

use serde_json::Value;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::ExecuteCommandParams;

use super::{actions, frames, passes, tests};
use crate::lsp::Server;
use crate::lsp::protocol::{command, from_json, to_json};

pub(super) async fn execute(server: &Server, params: ExecuteCommandParams) -> Result<Value> {
    let argument = params.arguments.into_iter().next();
    Ok(match &*params.command {
        command::PREVIEW_PASS => to_json(&passes::preview(server, from_json(argument)?).await?),
        command::APPLY_PASS => to_json(&passes::apply(server, from_json(argument)?).await?),
        command::SHOW_STEPS => to_json(&passes::steps(server, from_json(argument)?).await?),
        command::SHOW_FRAME => to_json(&frames::show(server, from_json(argument)?).await?),
        command::SHOW_PAIR => to_json(&passes::show_pair(server, from_json(argument)?)?),
        command::STOP_CHECKING => to_json(&passes::stop_checking(server, from_json(argument)?)),
        command::RUN_TESTS => to_json(&tests::run_and_tell(server, from_json(argument)?).await?),
        command::UPDATE_CHECKS => {
            to_json(&passes::update_checks(server, from_json(argument)?).await?)
        }
        command::APPLY_FIX => to_json(&actions::apply_fix(server, from_json(argument)?).await?),
        command::UPGRADE => to_json(&actions::upgrade(server, from_json(argument)?).await?),
        command::SWITCH_LLVM => to_json(&server.switch_llvm().await?),
        unknown => return Err(Error::invalid_params(format!("there is no command `{unknown}`"))),
    })
}
