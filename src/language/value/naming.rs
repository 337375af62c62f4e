//! A type as `:type` and an editor name it.

use super::kinds::Value;
use super::template::template_signature;
use super::types::Type;

pub fn type_name(ty: Type, outline: Option<&Value>) -> String {
    if let Some(template) = outline.and_then(Value::as_template) {
        return format!("template {}", template_signature(template));
    }

    let noun = match ty {
        Type::Signal => "signal",
        other => other.noun(),
    };
    let without_article = noun.strip_prefix("a ").or(noun.strip_prefix("an "));
    without_article.unwrap_or(noun).into()
}
