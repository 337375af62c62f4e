//! `:ir`: a formula at each stage of its compilation.

use crate::engine::monitor::Question;
use crate::engine::native::Native;
use crate::language::build::depends_on_data;
use crate::logic::{Core, Extent, Leaf, Name, Sort, Template, spelled};

pub fn listing(template: &Template) -> Result<String, String> {
    let parameters = &template.parameters;
    if parameters.iter().any(|each| each.sort != Sort::Number) {
        return Err("this template has no code until it is given its signals and formulas".into());
    }
    if depends_on_data(template.body()) {
        return Err("this depends on data; name the part that does with `let` first".into());
    }

    if template.body().is_spatial() {
        return Err(
            "a spatial formula is compiled part by part; ask about a part with no spatial operator"
                .into(),
        );
    }

    let core = Core::new(template.body(), vec![Extent::ANY; parameters.len()]);
    // These are what `monitor` and `project` would compile.
    let questions = match parameters.len() {
        0 => vec![Question::Robustness, Question::Verdict],
        count => Question::of_search(count),
    };

    let names = Names {
        template,
        core: &core,
    };
    let formula = core.formula().source(&|leaf| names.of_leaf(leaf));
    let listing = Native::listing(&core, &questions, &|leaf| names.of_leaf(leaf))
        .map_err(|error| error.to_string())?;
    Ok(format!(
        "core formula:\n{formula}\n\nplan:\n{}\nCranelift IR:\n{}",
        listing.plan, listing.code
    ))
}

/// Spells a core's numbered inputs and arguments as the script wrote them.
struct Names<'a> {
    template: &'a Template,
    core: &'a Core,
}

impl Names<'_> {
    fn of_leaf(&self, leaf: Leaf) -> String {
        let parameter_count = self.template.parameters.len();
        match leaf {
            Leaf::Input(index) => self.core.inputs()[index].source(&|name| self.of_name(name)),
            Leaf::Parameter(index) if index < parameter_count => {
                self.of_name(Name::Parameter(index))
            }
            // The arguments after the parameters are bounds that are computed from them.
            Leaf::Parameter(index) => {
                let bound = &self.core.bounds()[index - parameter_count];
                bound.source(&|leaf| self.of_leaf(leaf))
            }
        }
    }

    fn of_name(&self, name: Name) -> String {
        match name {
            Name::Parameter(index) => spelled(&self.template.parameters[index].name),
            Name::Signal(signal) => spelled(&signal.name),
        }
    }
}
