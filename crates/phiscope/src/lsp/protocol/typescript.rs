//! Writes the extension's `protocol.ts` from the Rust types.

use std::collections::BTreeMap;
use std::fmt::Write;

use tower_lsp::lsp_types::notification::Notification;
use tower_lsp::lsp_types::request::Request;
use ts_rs::{Config, TS, TypeVisitor};

const HEADER: &str = r#"// Generated from crates/phiscope/src/lsp/protocol by `UPDATE_EXPECT=1 cargo test -p phiscope --bins`.

import * as lsp from "vscode-languageclient/node";
"#;

pub(super) struct File {
    config: Config,
    /// By name.
    declarations: BTreeMap<String, String>,
    messages: String,
}

impl File {
    pub(super) fn request<R: Request<Params: TS + 'static, Result: TS + 'static>>(
        &mut self,
        name: &str,
    ) {
        let types = [self.declare::<R::Params>(), self.declare::<R::Result>()].join(", ");
        self.message(name, &format!("RequestType<{types}, void>"), R::METHOD);
    }

    pub(super) fn notification<N: Notification<Params: TS + 'static>>(&mut self, name: &str) {
        let params = self.declare::<N::Params>();
        self.message(name, &format!("NotificationType<{params}>"), N::METHOD);
    }

    /// Declares `T` and the types that it mentions, and gives its spelling.
    pub(super) fn declare<T: TS + 'static>(&mut self) -> String {
        self.visit::<T>();
        T::visit_generics(self);
        T::name(&self.config)
    }

    fn message(&mut self, name: &str, class: &str, method: &str) {
        let name = name[..1].to_lowercase() + &name[1..];
        _ = writeln!(self.messages, "export const {name} = new lsp.{class}(\"{method}\");");
    }
}

impl TypeVisitor for File {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        // Only derived types have a path; the others are TypeScript's own.
        if T::output_path().is_none() {
            return;
        }
        let text = format!("{}export {}", T::docs().unwrap_or_default(), T::decl(&self.config));
        if self.declarations.insert(T::ident(&self.config), text).is_none() {
            T::visit_dependencies(self);
        }
    }
}

#[test]
fn the_extension_has_the_current_types() {
    let config = Config::new().with_large_int("number");
    let mut file = File { config, declarations: BTreeMap::new(), messages: String::new() };
    super::declare_all(&mut file);
    let declarations: Vec<_> = file.declarations.into_values().collect();
    let text = format!("{HEADER}\n{}\n\n{}", declarations.join("\n\n"), file.messages);
    let text: String = text.lines().flat_map(|line| [line.trim_end(), "\n"]).collect();
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../editors/vscode/src/protocol.ts");
    expect_test::expect_file![path].assert_eq(&text);
}
