//! `workspace/executeCommand`. Each command takes at most one argument.

use serde_json::Value;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::ExecuteCommandParams;

use super::{actions, analyses, bitcode, extract, frames, passes, tests};
use crate::lsp::Server;
use crate::lsp::protocol::{command, from_json, to_json};

pub(super) async fn execute(server: &Server, params: ExecuteCommandParams) -> Result<Value> {
    let argument = params.arguments.into_iter().next();
    let token = params.work_done_progress_params.work_done_token;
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
        command::COMPARE_BUILDS => to_json(&passes::compare(server, from_json(argument)?).await?),
        command::ANNOTATE => to_json(&analyses::annotate(server, from_json(argument)?).await?),
        command::EXPLAIN_LOOP => {
            to_json(&analyses::explain_loop(server, from_json(argument)?).await?)
        }
        command::HIDE_HINTS => to_json(&analyses::hide_hints(server, from_json(argument)?)),
        command::READ_LOG => {
            to_json(&passes::logs::read(server, from_json(argument)?, token).await?)
        }
        command::DISASSEMBLE => to_json(&bitcode::disassemble(server, from_json(argument)?).await?),
        command::EXTRACT => to_json(&extract::extract(server, from_json(argument)?).await?),
        command::REDUCE => {
            to_json(&passes::reduce::reduce(server, from_json(argument)?, token).await?)
        }
        command::STOP_REDUCING => to_json(&passes::reduce::stop(server)),
        command::WRITE_REPORT => {
            to_json(&passes::reduce::write_report(server, from_json(argument)?).await?)
        }
        unknown => return Err(Error::invalid_params(format!("there is no command `{unknown}`"))),
    })
}
