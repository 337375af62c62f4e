//! The answer to each request about a document.

use std::rc::Rc;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::documents::Documents;
use super::positions::{Lines, Position};
use crate::base::context::Context;
use crate::language::editor::{self, Analysis, Symbol, SymbolKind};

/// The fields of all the requests. Each reads those that it has.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Question {
    pub text_document: DocumentId,
    position: Option<Position>,
    #[serde(default)]
    new_name: String,
    #[serde(default)]
    context: Value,
}

#[derive(Deserialize)]
pub struct DocumentId {
    pub uri: String,
}

pub struct Asked<'a> {
    context: &'a Context,
    documents: &'a mut Documents,
    question: Question,
    analysis: Rc<Analysis>,
    offset: usize,
}

/// An error is shown to the user.
pub type Answer = Result<Value, String>;

pub fn answerer(method: &str) -> Option<fn(Asked) -> Answer> {
    Some(match method.strip_prefix("textDocument/")? {
        "completion" => completion,
        "definition" => definition,
        "documentSymbol" => symbols,
        "formatting" => formatting,
        "hover" => hover,
        "prepareRename" => prepare_rename,
        "references" => references,
        "rename" => rename,
        _ => return None,
    })
}

pub fn capabilities() -> Value {
    json!({
        // Each change sends the whole text.
        "textDocumentSync": { "openClose": true, "change": 1, "save": true },
        "completionProvider": { "triggerCharacters": ["\"", "/", "."] },
        "definitionProvider": true,
        "documentFormattingProvider": true,
        "documentSymbolProvider": true,
        "hoverProvider": true,
        "referencesProvider": true,
        "renameProvider": { "prepareProvider": true },
    })
}

impl<'a> Asked<'a> {
    pub fn new(
        context: &'a Context,
        documents: &'a mut Documents,
        question: Question,
    ) -> Result<Self, String> {
        let uri = &question.text_document.uri;
        let analysis = documents.analysis(uri);
        let analysis = analysis.map_err(|error| format!("cannot read {uri}: {error}"))?;

        let offset = question
            .position
            .map_or(0, |it| Lines::new(analysis.text()).offset(it));
        Ok(Self {
            context,
            documents,
            question,
            analysis,
            offset,
        })
    }

    fn lines(&self) -> Lines<'_> {
        Lines::new(self.analysis.text())
    }
}

fn completion(asked: Asked) -> Answer {
    let cursor = asked.analysis.at_cursor(asked.context, asked.offset);
    let completion = cursor.complete();
    let offered = cursor.offered(&completion);
    let range = asked.lines().range(completion.start..asked.offset);

    let mut items = Vec::new();
    for word in &completion.candidates {
        let mut item = json!({
            "label": word.trim_end(),
            "textEdit": { "range": range, "newText": word },
        });
        if let Some(offered) = offered.get(word) {
            item["detail"] = offered.detail.clone().into();
            item["kind"] = match offered.kind {
                SymbolKind::Template => 3,
                SymbolKind::Signal => 5,
                SymbolKind::Formula | SymbolKind::Value => 6,
                SymbolKind::Model => 7,
            }
            .into();
        }
        items.push(item);
    }
    Ok(items.into())
}

fn definition(asked: Asked) -> Answer {
    let Some(span) = asked.analysis.definition_at(asked.offset) else {
        return Ok(Value::Null);
    };
    let location = asked.documents.location(&asked.analysis, span);
    location.map_err(|error| error.to_string())
}

fn references(asked: Asked) -> Answer {
    let mut spans = asked.analysis.references_at(asked.offset);
    if asked.question.context["includeDeclaration"] == false {
        let definition = asked.analysis.definition_at(asked.offset);
        spans.retain(|span| Some(*span) != definition);
    }

    let lines = asked.lines();
    let uri = &asked.question.text_document.uri;
    let locations = spans
        .iter()
        .map(|span| json!({ "uri": uri, "range": lines.of_span(*span) }));
    Ok(locations.collect())
}

fn symbols(asked: Asked) -> Answer {
    let lines = asked.lines();
    Ok(asked
        .analysis
        .symbols()
        .iter()
        .map(|it| symbol(it, &lines))
        .collect())
}

fn symbol(own: &Symbol, lines: &Lines) -> Value {
    let kind = match own.kind {
        SymbolKind::Model => 5,
        SymbolKind::Signal => 8,
        SymbolKind::Template => 12,
        SymbolKind::Value => 13,
        SymbolKind::Formula => 17,
    };

    let mut answer = json!({
        "name": own.name,
        "detail": own.detail,
        "kind": kind,
        "range": lines.of_span(own.span),
        "selectionRange": lines.of_span(own.name_span),
    });
    answer["children"] = own.children.iter().map(|it| symbol(it, lines)).collect();
    answer
}

/// A script with a syntax error is left as it is, and its diagnostics say why.
fn formatting(asked: Asked) -> Answer {
    let text = asked.analysis.text();
    let formatted = asked.analysis.formatted().filter(|it| it != text);
    let edit =
        formatted.map(|it| json!({ "range": asked.lines().range(0..text.len()), "newText": it }));
    Ok(edit.into_iter().collect())
}

fn hover(asked: Asked) -> Answer {
    let Some(word) = asked.analysis.word_at(asked.offset) else {
        return Ok(Value::Null);
    };
    let Some(hover) = asked.analysis.hover(word) else {
        return Ok(Value::Null);
    };

    // No name in backticks makes a fence this long, since none is empty.
    let value = format!(
        "`````stlc\n{}\n`````\n{}",
        hover.code,
        escaped(&hover.prose)
    );
    Ok(json!({
        "contents": { "kind": "markdown", "value": value.trim_end() },
        "range": asked.lines().of_span(word.span),
    }))
}

/// A comment may mark code with backticks, but must not become a link, a picture or HTML.
fn escaped(prose: &str) -> String {
    let mut lines = Vec::new();
    for line in prose.lines() {
        let is_balanced = line.matches('`').count() % 2 == 0 && !line.contains("``");
        let mut is_code = false;
        let mut text = String::new();
        for character in line.chars() {
            if character == '`' && is_balanced {
                is_code = !is_code;
            } else if !is_code && "\\`*_[]<>#&|~".contains(character) {
                text.push('\\');
            }
            text.push(character);
        }
        lines.push(text);
    }
    lines.join("\n")
}

fn prepare_rename(asked: Asked) -> Answer {
    asked.analysis.check_renamable(asked.offset)?;
    let word = asked.analysis.word_at(asked.offset);
    Ok(json!(word.map(|word| asked.lines().of_span(word.span))))
}

fn rename(asked: Asked) -> Answer {
    let buffers = &asked.documents.buffers;
    let files = editor::rename(
        &asked.analysis,
        buffers,
        asked.offset,
        &asked.question.new_name,
    )?;

    let mut changes = Map::new();
    for file in files {
        let lines = Lines::new(&file.text);
        let edits = file.edits.into_iter();
        let edits =
            edits.map(|edit| json!({ "range": lines.range(edit.range), "newText": edit.text }));
        changes.insert(asked.documents.uri_of(&file.path), edits.collect());
    }
    Ok(json!({ "changes": changes }))
}
