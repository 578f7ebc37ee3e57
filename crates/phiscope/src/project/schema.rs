//! Generates the JSON schema of `phiscope.toml` that the VS Code extension ships.

use diagnostics::RULES;
use serde_json::{Map, Value, json};

use super::Level;
use super::format::{LAYER_KEYS, OVERRIDE_KEYS, TOP_KEYS};

fn table(own_keys: &[&str]) -> Value {
    let keys = LAYER_KEYS.iter().chain(own_keys);
    let properties: Map<_, _> = keys.map(|&key| (key.to_owned(), reference(key))).collect();
    json!({ "type": "object", "additionalProperties": false, "properties": properties })
}

fn reference(definition: &str) -> Value {
    json!({ "$ref": format!("#/definitions/{definition}") })
}

fn definition(key: &str) -> Value {
    let patterns = json!({ "type": "array", "items": { "type": "string", "minLength": 1 } });
    let (mut value, description) = match key {
        "llvm" => {
            let ir::Releases { first, last } = ir::Releases::TARGETS;
            (
                json!({ "type": "integer", "minimum": first, "maximum": last }),
                "The major version of LLVM that files are checked against.",
            )
        }
        "severity" => {
            let codes: Map<_, _> =
                RULES.iter().map(|rule| (rule.code.to_owned(), reference("level"))).collect();
            (
                json!({ "type": "object", "additionalProperties": false, "properties": codes }),
                "The severity of each diagnostic code.",
            )
        }
        "minimum-severity" => {
            let shown = Level::BY_NAME.into_iter().filter(|&(_, level)| level != Level::Off);
            (
                json!({ "enum": shown.map(|(name, _)| name).collect::<Value>(), "default": "hint" }),
                "Milder diagnostics are not shown, unless `severity` names their code.",
            )
        }
        "expected-errors" => (
            json!({ "enum": Level::BY_NAME.map(|(name, _)| name), "default": "hint" }),
            "The severity of the errors that a lit test expects, or passes with.",
        ),
        "exclude" => (patterns, "Files that are not checked or formatted, as in `.gitignore`."),
        "files" => (patterns, "The files that this override is for, as in `.gitignore`."),
        "overrides" => {
            let mut items = table(&OVERRIDE_KEYS);
            items["required"] = json!(OVERRIDE_KEYS);
            (json!({ "type": "array", "items": items }), "Settings for some files. The last wins.")
        }
        _ => panic!("`{key}` has no schema"),
    };
    value["description"] = description.into();
    value
}

/// `UPDATE_EXPECT=1 cargo test -p phiscope --bin phiscope schema` rewrites the file.
#[test]
fn the_extension_has_the_current_schema() {
    let mut schema = table(&TOP_KEYS);
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    schema["title"] = super::FILE_NAME.into();
    schema["definitions"]["level"] = json!({ "enum": Level::BY_NAME.map(|(name, _)| name) });
    for key in [&LAYER_KEYS[..], &TOP_KEYS, &OVERRIDE_KEYS].concat() {
        schema["definitions"][key] = definition(key);
    }
    expect_test::expect_file!["../../../../editors/vscode/schemas/phiscope.schema.json"]
        .assert_eq(&format!("{schema:#}\n"));
}
