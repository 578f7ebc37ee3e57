//! Extracts one function, with what it needs, into a new file.

use std::path::PathBuf;

use passes::DebugInfo;
use preview::testing::new_test;
use toolchain::Error;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{Command, MessageType};

use crate::lsp::protocol::{ExtractParams, Language, NewFile, command};
use crate::lsp::server::run_blocking;
use crate::lsp::{Server, Snapshot, errors};

pub(super) fn offers(snapshot: &Snapshot, offset: u32) -> Vec<Command> {
    let document = &snapshot.document;
    let Some(name) = ide::function_at(document, offset) else { return Vec::new() };
    let (uri, position) = (snapshot.uri.clone(), snapshot.position(offset));
    let plain = ExtractParams { uri, position, strip_debug: None, as_test: None, pass: None };
    let offer = |form: &str, params: &ExtractParams| {
        command::with(format!("Extract @{name} {form}"), command::EXTRACT, params)
    };
    let mut offers = vec![offer("into a new file", &plain)];
    if document.slice(document.item_at(offset).span).contains("!dbg") {
        let params = ExtractParams { strip_debug: Some(true), ..plain.clone() };
        offers.push(offer("without debug information", &params));
    }
    offers.push(offer("as a lit test…", &ExtractParams { as_test: Some(true), ..plain }));
    offers
}

/// Gives the new file's text; `None` if the user was asked for a pass, and chose none.
pub(super) async fn extract(server: &Server, params: ExtractParams) -> Result<Option<String>> {
    let (snapshot, settings) = (server.snapshot(&params.uri).await?, server.settings());
    let mut pass = params.pass;
    if params.as_test == Some(true) && pass.is_none() {
        let previewed = server.previews.last_of(&snapshot).map(|(_, it)| it.params.clone());
        let previewed =
            previewed.filter(|it| it.engine.is_some() && !settings.passes.contains(&it.pass));
        let choices: Vec<_> =
            previewed.map(|it| it.pass).into_iter().chain(settings.passes.clone()).collect();
        let question = "Which pipeline is the test to run?".into();
        let Some(index) = server.ask(MessageType::INFO, question, &choices).await else {
            return Ok(None);
        };
        pass = Some(choices[index].clone());
    }
    let server = server.clone();
    run_blocking(move |cancel| {
        let offset = snapshot.offset(params.position);
        let document = snapshot.module_at(offset).document;
        if document.cut_string().is_some() {
            return Err(errors::failed(format!(
                "Nothing is extracted, since {}.",
                parser::CUT_STRING
            )));
        }
        let debug_info =
            if params.strip_debug == Some(true) { DebugInfo::Strip } else { DebugInfo::Keep };
        let extracted = |name| Some((name, passes::extract(&document, name, debug_info)?));
        let (name, mut text) = (ide::function_at(&document, offset).and_then(extracted))
            .ok_or_else(|| errors::failed("Put the cursor in a function."))?;
        if let Some(pass) = pass {
            let (tests, limits) = (
                server.test_settings(&settings, Some(&snapshot.uri)),
                settings.test_limits(cancel),
            );
            let folder = script_folder(&server, &snapshot);
            let test = new_test(&text, &pass, folder, &tests, &limits).map_err(errors::failed)?;
            let kind = if test.script.is_ok() { MessageType::WARNING } else { MessageType::INFO };
            test.messages().into_iter().for_each(|message| server.tell(kind, message));
            text = test.text;
        }
        let file = NewFile { language: Language::Llvm, text: text.clone() };
        server.show_new_file(format!("@{name}, with what it needs."), &name.to_string(), file);
        Ok(Some(text))
    })
    .await?
}

/// The folder of the file, if LLVM's script may be looked for from there.
fn script_folder(server: &Server, source: &Snapshot) -> std::result::Result<PathBuf, Error> {
    if server.support().is_untrusted {
        return Err(Error::Refused("LLVM's script runs only in a trusted workspace".into()));
    }
    let unsaved = |()| Error::Refused("the file is not saved".into());
    Ok(source.uri.to_file_path().map_err(unsaved)?.with_file_name(""))
}
