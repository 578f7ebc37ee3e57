//! A language client that drives the server over real stdio. Whatever goes wrong is a panic.

mod buffer;

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{fs, thread};

use serde_json::{Value, json};
use tempfile::{NamedTempFile, TempDir};

pub use self::buffer::Buffer;

/// Only a server that hangs takes this long.
const TIMEOUT: Duration = Duration::from_secs(120);

pub struct Client {
    server: Child,
    stdin: Option<ChildStdin>,
    log: NamedTempFile,
    folder: TempDir,
    incoming: Receiver<Value>,
    /// What has arrived but was not asked for yet, the server's requests included.
    inbox: VecDeque<Value>,
    next_id: u64,
    /// Gives the result for a request of the server, or `None` to leave it unanswered.
    pub answer: fn(method: &str, params: &Value) -> Option<Value>,
}

impl Client {
    /// An initialised server, for a client with the [`usual_capabilities`].
    pub fn start(binary: impl AsRef<Path>) -> Self {
        Self::start_with(binary, usual_capabilities(), Value::Null)
    }

    pub fn start_with(binary: impl AsRef<Path>, capabilities: Value, settings: Value) -> Self {
        let mut client = Self::spawn(Command::new(binary.as_ref()));
        client.initialize(capabilities, settings);
        client
    }

    /// A server that has been sent nothing yet. `command` is the binary, with no arguments.
    pub fn spawn(mut command: Command) -> Self {
        let log = NamedTempFile::new().unwrap();
        command.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut server = command.stderr(log.reopen().unwrap()).spawn().unwrap();
        let mut stdout = BufReader::new(server.stdout.take().unwrap());
        let (sender, incoming) = mpsc::channel();
        thread::spawn(move || {
            while read_message(&mut stdout).is_some_and(|message| sender.send(message).is_ok()) {}
        });
        Self {
            stdin: server.stdin.take(),
            server,
            log,
            folder: tempfile::Builder::new().prefix("workspace").tempdir().unwrap(),
            incoming,
            inbox: VecDeque::new(),
            next_id: 0,
            answer: |method, _| match method {
                "workspace/applyEdit" => Some(json!({ "applied": true })),
                "window/showDocument" => Some(json!({ "success": true })),
                _ => Some(Value::Null),
            },
        }
    }

    /// The handshake, with [`Self::folder`] as the workspace. Gives the server's capabilities.
    pub fn initialize(&mut self, capabilities: Value, settings: Value) -> Value {
        let root = self.uri("");
        let params = json!({
            "capabilities": capabilities,
            "initializationOptions": settings,
            "rootUri": root,
            "workspaceFolders": [{ "uri": root, "name": "workspace" }],
        });
        let mut result = self.request("initialize", params);
        self.notify("initialized", json!({}));
        result["capabilities"].take()
    }

    /// The workspace: a folder of this client's own, empty at first.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// The URI of a file in the workspace.
    pub fn uri(&self, name: &str) -> String {
        url::Url::from_file_path(self.folder().join(name)).unwrap().into()
    }

    /// Opens `text` as version 1 of a file of the workspace. Nothing is written to disk.
    pub fn open(&mut self, name: &str, text: &str) -> Buffer {
        let uri = self.uri(name);
        let item = json!({ "uri": uri, "languageId": "llvm", "version": 1, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": item }));
        Buffer { uri, version: 1, text: text.to_owned() }
    }

    /// Applies LSP text edits as an editor does, and tells the server.
    pub fn apply(&mut self, buffer: &mut Buffer, edits: &Value) {
        let changes = buffer.apply(edits);
        let document = json!({ "uri": buffer.uri, "version": buffer.version });
        let params = json!({ "textDocument": document, "contentChanges": changes });
        self.notify("textDocument/didChange", params);
    }

    /// Types `new` over the first occurrence of `old`.
    pub fn replace(&mut self, buffer: &mut Buffer, old: &str, new: &str) {
        let edits = json!([{ "range": buffer.range(old), "newText": new }]);
        self.apply(buffer, &edits);
    }

    /// Waits for the complete diagnostics of the buffer's version.
    pub fn diagnostics(&mut self, buffer: &Buffer) -> Vec<Value> {
        let mut message = self.receive(|message| {
            let params = &message["params"];
            message["method"] == "textDocument/publishDiagnostics"
                && params["uri"] == buffer.uri
                && params["version"] == buffer.version
                && params["partial"] != true
        });
        serde_json::from_value(message["params"]["diagnostics"].take()).unwrap()
    }

    /// The result of a request that must succeed.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let result = self.try_request(method, params);
        result.unwrap_or_else(|error| panic!("{method} failed: {error}\n{}", self.log()))
    }

    /// The result of a request, or its error object.
    pub fn try_request(&mut self, method: &str, params: Value) -> Result<Value, Value> {
        let id = self.send_request(method, params);
        self.response(id)
    }

    /// Sends a request without waiting for its [`Self::response`].
    pub fn send_request(&mut self, method: &str, params: Value) -> u64 {
        self.next_id += 1;
        let mut message = json!({ "jsonrpc": "2.0", "id": self.next_id, "method": method });
        message["params"] = params;
        self.send_bytes(&frame(message.to_string()));
        self.next_id
    }

    pub fn response(&mut self, id: u64) -> Result<Value, Value> {
        let mut message =
            self.receive(|message| message["id"] == id && message["method"].is_null());
        match message["error"].take() {
            Value::Null => Ok(message["result"].take()),
            error => Err(error),
        }
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send_bytes(&notification(method, params));
    }

    pub fn send_bytes(&mut self, bytes: &[u8]) {
        if let Err(error) = self.stdin.as_mut().unwrap().write_all(bytes) {
            panic!("the server is gone: {error}\n{}", self.log());
        }
    }

    /// Waits for a notification or request of the server, and gives its parameters.
    pub fn expect(&mut self, method: &str) -> Value {
        self.receive(|message| message["method"] == method)["params"].take()
    }

    /// Takes the oldest message that is `wanted`, waiting for it if need be.
    pub fn receive(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        if let Some(index) = self.inbox.iter().position(&wanted) {
            return self.inbox.remove(index).unwrap();
        }
        loop {
            let message = self.incoming.recv_timeout(TIMEOUT).unwrap_or_else(|error| {
                panic!("no such message: {error}\nunread: {:?}\n{}", self.inbox, self.log())
            });
            if let (Some(method), Some(id)) = (message["method"].as_str(), message.get("id"))
                && let Some(result) = (self.answer)(method, &message["params"])
            {
                let response = json!({ "jsonrpc": "2.0", "id": id, "result": result });
                self.send_bytes(&frame(response.to_string()));
            }
            if wanted(&message) {
                return message;
            }
            self.inbox.push_back(message);
        }
    }

    /// Takes the messages that arrived while others were waited for.
    pub fn take_unread(&mut self) -> Vec<Value> {
        self.inbox.drain(..).collect()
    }

    /// What the server has written to stderr.
    pub fn log(&self) -> String {
        fs::read_to_string(self.log.path()).unwrap()
    }

    pub fn process_id(&self) -> u32 {
        self.server.id()
    }

    pub fn close_stdin(&mut self) {
        self.stdin = None;
    }

    /// Waits for the server to end by itself.
    pub fn exit_status(&mut self) -> ExitStatus {
        let start = Instant::now();
        loop {
            match self.server.try_wait().unwrap() {
                Some(status) => return status,
                None => assert!(start.elapsed() < TIMEOUT, "the server did not end"),
            }
            thread::sleep(Duration::from_millis(5));
        }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        // Not a kill: the server has its own processes and files to clean up.
        self.close_stdin();
        if thread::panicking() {
            _ = self.server.kill();
        }
        self.exit_status();
    }
}

/// What most editors can do, without anything that makes the server send requests of its own.
pub fn usual_capabilities() -> Value {
    let markdown = json!(["markdown", "plaintext"]);
    let kinds = json!({ "valueSet": (1..=26).collect::<Vec<_>>() });
    json!({
        "workspace": { "applyEdit": true, "symbol": { "symbolKind": kinds } },
        "textDocument": {
            "hover": { "contentFormat": markdown },
            "completion": {
                "completionItem": { "documentationFormat": markdown },
                "completionItemKind": kinds,
            },
            "signatureHelp": { "signatureInformation": {
                "documentationFormat": markdown,
                "parameterInformation": { "labelOffsetSupport": true },
            } },
            "documentSymbol": { "hierarchicalDocumentSymbolSupport": true, "symbolKind": kinds },
            "rename": { "prepareSupport": true },
            "publishDiagnostics": {
                "relatedInformation": true,
                "codeDescriptionSupport": true,
                "dataSupport": true,
            },
            "codeAction": {
                "codeActionLiteralSupport": { "codeActionKind": { "valueSet": [""] } },
                "isPreferredSupport": true,
                "dataSupport": true,
            },
        },
    })
}

/// A body with its header.
pub fn frame(body: impl AsRef<[u8]>) -> Vec<u8> {
    let body = body.as_ref();
    [format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat()
}

/// A notification as [`Client::send_bytes`] takes it, so that a benchmark can prepare it.
pub fn notification(method: &str, params: Value) -> Vec<u8> {
    let mut message = json!({ "jsonrpc": "2.0", "method": method });
    message["params"] = params;
    frame(message.to_string())
}

fn read_message(stdout: &mut impl BufRead) -> Option<Value> {
    let mut header = String::new();
    while !header.ends_with("\r\n\r\n") {
        stdout.read_line(&mut header).ok().filter(|&length| length > 0)?;
    }
    let length = header.strip_prefix("Content-Length: ").expect("stdout is for messages only");
    let mut body = vec![0; length.trim().parse().unwrap()];
    stdout.read_exact(&mut body).ok()?;
    Some(serde_json::from_slice(&body).unwrap())
}
