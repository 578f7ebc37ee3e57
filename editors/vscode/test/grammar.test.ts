// The TextMate grammar, run by the engine that VS Code uses.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { createOnigScanner, createOnigString, loadWASM } from "vscode-oniguruma";
import { INITIAL, parseRawGrammar, Registry } from "vscode-textmate";

const path = join(__dirname, "../syntaxes/llvm.tmLanguage.json");
const engine = readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm"));
const registry = new Registry({
  onigLib: loadWASM(engine).then(() => ({ createOnigScanner, createOnigString })),
  loadGrammar: () => Promise.resolve(parseRawGrammar(readFileSync(path, "utf8"), path)),
});

/** Each key must be a whole token of `text`, whose innermost scope starts with the value. */
async function check(text: string, expected: Record<string, string>): Promise<void> {
  const grammar = await registry.loadGrammar("source.llvm");
  assert(grammar);
  const scopes = new Map<string, string | undefined>();
  let state = INITIAL;
  for (const line of text.split("\n")) {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    for (const token of tokens)
      scopes.set(line.slice(token.startIndex, token.endIndex), token.scopes.at(-1));
    state = ruleStack;
  }
  const actual = Object.entries(expected).map(([token, scope]) => [
    token,
    scopes.get(token)?.slice(0, scope.length),
  ]);
  assert.deepEqual(Object.fromEntries(actual), expected);
}

void test("a function", () =>
  check(
    'define internal i32 @"é f"(ptr %add.i) #0 {\nfor.body: ; preds\n  %1 = add nsw i32 -7, poison, !dbg !3\n  br label %exit',
    {
      define: "keyword.other",
      internal: "storage.modifier",
      i32: "support.type",
      '@"é f"': "entity.name.function",
      "%add.i": "variable.other.local",
      "#0": "entity.other.attribute-name",
      "for.body:": "entity.name.tag.label",
      add: "keyword.control",
      "-7": "constant.numeric",
      poison: "constant.language",
      "!dbg": "entity.other.attribute-name",
      "%exit": "entity.name.tag.label",
    },
  ));

void test("metadata fields are not labels", () =>
  check("!0 = !DIBasicType(tag: DW_TAG_base_type,\n    size: 32)", {
    "!DIBasicType": "support.class",
    tag: "variable.other.property",
    size: "variable.other.property",
    DW_TAG_base_type: "support.constant",
  }));

void test("a string hides a semicolon, and an unclosed one ends with its line", () =>
  check('@s = constant [3 x i8] c"a;\\00"\n@t = global "open\nret 0x7FF0000000000000', {
    "a;": "string",
    "\\00": "constant.character.escape",
    ret: "keyword.control",
    "0x7FF0000000000000": "constant.numeric",
  }));

void test("RUN and CHECK lines stand out from other comments", () =>
  check(
    "; RUN: opt -passes=gvn %s\n; CHECK-NEXT: [[V:%.*]] = {{i[0-9]+}}\n; GFX9: x\n; NOTE: add",
    {
      "RUN:": "keyword.control.directive.run",
      "-passes": "entity.other.attribute-name",
      "%s": "variable",
      "CHECK-NEXT:": "keyword.control.directive.check",
      "[[V": "variable",
      "{{i[0-9]+}}": "string.regexp",
      "GFX9:": "keyword.control.directive.check",
      " NOTE: add": "comment.line.semicolon.llvm",
    },
  ));
