//! The conversation with an editor, from its greeting to its leave.

use std::error::Error;

use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};

use super::answers::{Asked, Question, answerer, capabilities};
use super::documents::Documents;
use super::problems::problems;
use crate::base::context::Context;
use crate::base::diagnostic::{Diagnostic, Result};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

struct Server<'a> {
    context: &'a Context,
    connection: Connection,
    documents: Documents,
}

pub fn serve(context: &Context) -> Result<()> {
    let (connection, threads) = Connection::stdio();
    let server = Server {
        context,
        connection,
        documents: Documents::default(),
    };

    // The last answers are written only if their thread is waited for.
    let outcome = server.run().and_then(|is_shut_down| {
        threads.join()?;
        match is_shut_down {
            true => Ok(()),
            false => Err("the editor left with no `shutdown`".into()),
        }
    });
    outcome
        .map_err(|error| Diagnostic::unplaced(format!("the language server has stopped: {error}")))
}

impl Server<'_> {
    /// Gives whether it was asked to shut down.
    fn run(mut self) -> Outcome<bool> {
        let (id, _) = self.connection.initialize_start()?;
        let info = json!({ "name": "stlc", "version": env!("CARGO_PKG_VERSION") });
        let greeting = json!({ "capabilities": capabilities(), "serverInfo": info });
        self.connection.initialize_finish(id, greeting)?;

        while let Some(message) = self.next_message()? {
            match message {
                Message::Request(request) if self.connection.handle_shutdown(&request)? => {
                    return Ok(true);
                }
                Message::Request(request) => {
                    let response = self.answer(request);
                    self.connection.sender.send(response.into())?;
                }
                Message::Notification(notification) => self.heed(notification)?,
                Message::Response(_) => {}
            }
        }
        Ok(false)
    }

    /// Scripts are checked only while nothing waits, so quick typing does not queue up checks.
    fn next_message(&mut self) -> Outcome<Option<Message>> {
        loop {
            if let Ok(waiting) = self.connection.receiver.try_recv() {
                return Ok(Some(waiting));
            }
            let Some((uri, version)) = self.documents.take_unreported() else {
                return Ok(self.connection.receiver.recv().ok());
            };

            let analysis = self.documents.analysis(&uri)?;
            let problems = problems(&mut self.documents, &analysis);
            self.publish(&uri, version, problems)?;
        }
    }

    fn publish(&self, uri: &str, version: Option<i64>, problems: Vec<Value>) -> Outcome {
        let mut parameters = json!({ "uri": uri, "diagnostics": problems });
        if let Some(version) = version {
            parameters["version"] = version.into();
        }

        let notification = Notification::new("textDocument/publishDiagnostics".into(), parameters);
        Ok(self.connection.sender.send(notification.into())?)
    }

    fn answer(&mut self, Request { id, method, params }: Request) -> Response {
        let Some(answerer) = answerer(&method) else {
            let message = format!("stlc does not answer `{method}`");
            return Response::new_err(id, ErrorCode::MethodNotFound as i32, message);
        };
        let question: Question = match serde_json::from_value(params) {
            Ok(question) => question,
            Err(error) => {
                return Response::new_err(id, ErrorCode::InvalidParams as i32, error.to_string());
            }
        };

        match Asked::new(self.context, &mut self.documents, question).and_then(answerer) {
            // `Response::new_ok` would copy it.
            Ok(answer) => Response {
                id,
                response_result: Ok(answer),
            },
            Err(message) => Response::new_err(id, ErrorCode::RequestFailed as i32, message),
        }
    }

    /// There is no way to refuse a notification, so one that lacks its fields does nothing.
    fn heed(&mut self, Notification { method, params }: Notification) -> Outcome {
        let document = &params["textDocument"];
        let version = document["version"].as_i64();
        let changes = params["contentChanges"].as_array();
        let text = changes.and_then(|it| it.last()).unwrap_or(document)["text"].as_str();

        match (method.as_str(), document["uri"].as_str(), text) {
            ("textDocument/didOpen" | "textDocument/didChange", Some(uri), Some(text)) => {
                self.documents.set(uri, version, text.into());
            }
            ("textDocument/didClose", Some(uri), _) => {
                self.documents.close(uri);
                self.publish(uri, None, Vec::new())?;
            }
            ("textDocument/didSave" | "workspace/didChangeWatchedFiles", ..) => {
                self.documents.forget_all();
            }
            _ => {}
        }
        Ok(())
    }
}
