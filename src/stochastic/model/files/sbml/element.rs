//! An XML element that knows its place in the file.

use roxmltree::Node;

use crate::base::diagnostic::{Diagnostic, Result, Span};

#[derive(Clone, Copy)]
pub struct Element<'a> {
    pub node: Node<'a, 'a>,
    pub file: usize,
}

impl<'a> Element<'a> {
    pub fn name(self) -> &'a str {
        self.node.tag_name().name()
    }

    /// Its opening tag as far as the end of that line, which is all that a message need show.
    pub fn span(self) -> Span {
        let range = self.node.range();
        let text = &self.node.document().input_text()[range.clone()];
        let length = text.find(['>', '\r', '\n']).unwrap_or(text.len());
        Span {
            file: self.file,
            start: range.start,
            end: range.start + length + usize::from(text[length..].starts_with('>')),
        }
    }

    pub fn error(self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.span(), message)
    }

    /// `what` is a plural.
    pub fn unsupported(self, what: &str) -> Diagnostic {
        self.error(format!("{what} are not supported"))
    }

    /// The elements in it that bear on the model. Those of a package do not, since a file that
    /// requires a package has been refused.
    pub fn children(self) -> impl Iterator<Item = Self> {
        let elements = self.node.children().filter(Node::is_element);
        let elements = elements.map(move |node| Self { node, ..self });
        elements.filter(|child| !child.is_remark() && !child.is_of_package())
    }

    fn is_remark(self) -> bool {
        matches!(self.name(), "notes" | "annotation" | "annotation-xml")
    }

    fn is_of_package(self) -> bool {
        let namespace = self.node.tag_name().namespace();
        namespace.and_then(package_of).is_some()
    }

    /// Fails if it holds anything else, or one of these twice.
    pub fn allow_only(self, names: &[&str]) -> Result<()> {
        let mut seen = Vec::new();
        for child in self.children() {
            if !names.contains(&child.name()) || seen.contains(&child.name()) {
                return Err(self.misplaced(child));
            }
            seen.push(child.name());
        }
        Ok(())
    }

    pub fn misplaced(self, child: Self) -> Diagnostic {
        child.error(format!(
            "`<{}>` cannot stand here, in `<{}>`",
            child.name(),
            self.name()
        ))
    }

    pub fn child(self, name: &str) -> Option<Self> {
        self.children().find(|child| child.name() == name)
    }

    /// The items of one of its lists, which may be missing.
    pub fn list(self, list: &str, item: &str) -> Result<Vec<Self>> {
        let Some(list) = self.child(list) else {
            return Ok(Vec::new());
        };
        match list.children().find(|child| child.name() != item) {
            Some(other) => Err(list.misplaced(other)),
            None => Ok(list.children().collect()),
        }
    }

    /// The expression in its `<math>`. Level 3 lets it be missing.
    pub fn math(self) -> Result<Option<Self>> {
        let Some(math) = self.child("math") else {
            return Ok(None);
        };
        match math.children().nth(1) {
            Some(second) => Err(math.misplaced(second)),
            None => Ok(math.children().next()),
        }
    }

    /// The stretches of text between the elements in it.
    pub fn texts(self) -> Vec<&'a str> {
        let texts = self.node.children().filter(Node::is_text);
        let texts = texts.filter_map(|node| node.text()).map(str::trim);
        texts.filter(|text| !text.is_empty()).collect()
    }

    pub fn attribute(self, name: &str) -> Option<&'a str> {
        let mut attributes = self.node.attributes();
        let found = attributes.find(|it| it.name() == name && it.namespace().is_none());
        found.map(|attribute| attribute.value().trim())
    }

    pub fn required(self, name: &str) -> Result<&'a str> {
        let value = self.attribute(name).filter(|value| !value.is_empty());
        value.ok_or_else(|| self.error(format!("this `<{}>` has no `{name}`", self.name())))
    }

    pub fn truth(self, name: &str, default: bool) -> Result<bool> {
        match self.attribute(name) {
            None => Ok(default),
            Some("true" | "1") => Ok(true),
            Some("false" | "0") => Ok(false),
            Some(other) => {
                Err(self.error(format!("`{name}` is `{other}`, and neither true nor false")))
            }
        }
    }

    /// NaN is how some tools write that there is none.
    pub fn number(self, name: &str) -> Result<Option<f64>> {
        let value = self
            .attribute(name)
            .map(|text| self.parse(text))
            .transpose()?;
        Ok(value.filter(|value| !value.is_nan()))
    }

    pub fn parse(self, text: &str) -> Result<f64> {
        text.parse()
            .map_err(|_| self.error(format!("`{text}` is not a number")))
    }
}

/// `comp` for `http://www.sbml.org/sbml/level3/version1/comp/version1`.
pub fn package_of(namespace: &str) -> Option<&str> {
    let rest = namespace.strip_prefix("http://www.sbml.org/sbml/level3/")?;
    rest.split('/').nth(1).filter(|name| *name != "core")
}
