//! The functions that are compiled together.

use super::code::{Code, Int};
use super::function::{Function, FunctionId, Linkage, Type};
use super::machine::Machine;

/// A function comes after all that it calls.
pub struct Module {
    machine: Machine,
    functions: Vec<Function>,
    headings: Vec<Heading>,
}

/// What the functions from one on are for.
struct Heading {
    first: FunctionId,
    text: String,
}

impl Module {
    pub fn new(machine: Machine) -> Self {
        Self {
            machine,
            functions: Vec::new(),
            headings: Vec::new(),
        }
    }

    pub fn machine(&self) -> Machine {
        self.machine
    }

    pub(super) fn functions(&self) -> &[Function] {
        &self.functions
    }

    /// Says what the next functions are for, to those who read them as C. It may be any text.
    pub fn add_heading(&mut self, text: impl Into<String>) {
        self.headings.push(Heading {
            first: FunctionId(self.functions.len()),
            text: text.into(),
        });
    }

    pub(super) fn headings(&self, first: FunctionId) -> impl Iterator<Item = &str> {
        let before = self.headings.iter().filter(move |it| it.first == first);
        before.map(|heading| heading.text.as_str())
    }

    /// Adds a function for use within the module. `write` gives its result.
    pub fn add(
        &mut self,
        name: &str,
        parameters: &[Type],
        result: Type,
        write: impl for<'a> FnOnce(&'a Code) -> Int<'a>,
    ) -> FunctionId {
        self.define(name, Linkage::Local, parameters, result, write)
    }

    /// The same for one of a fixed few functions that many modules have.
    pub fn add_common(
        &mut self,
        name: &str,
        parameters: &[Type],
        result: Type,
        write: impl for<'a> FnOnce(&'a Code) -> Int<'a>,
    ) -> FunctionId {
        self.define(name, Linkage::Common, parameters, result, write)
    }

    /// The same for a function that other programs call by name.
    pub fn export(
        &mut self,
        symbol: &str,
        parameters: &[Type],
        result: Type,
        write: impl for<'a> FnOnce(&'a Code) -> Int<'a>,
    ) -> FunctionId {
        self.define(symbol, Linkage::Exported, parameters, result, write)
    }

    /// Lets the module call a function of this process, which follows the C convention. Such a module
    /// can only be made an `Executable`.
    pub fn add_prebuilt(
        &mut self,
        name: &str,
        parameters: &[Type],
        result: Type,
        address: *const (),
    ) -> FunctionId {
        let linkage = Linkage::Prebuilt(address.expose_provenance());
        self.define(name, linkage, parameters, result, |code| code.int(0))
    }

    fn define(
        &mut self,
        name: &str,
        linkage: Linkage,
        parameters: &[Type],
        result: Type,
        write: impl for<'a> FnOnce(&'a Code) -> Int<'a>,
    ) -> FunctionId {
        let empty = Function {
            name: name.to_owned(),
            linkage,
            parameters: parameters.to_vec(),
            result,
            values: Vec::new(),
            variables: Vec::new(),
            body: Default::default(),
            labels: Default::default(),
        };
        let code = Code::new(self.machine, empty);
        let returned = write(&code).value();

        // Its id exists only from here on, which is what rules out recursion.
        self.functions.push(code.finish(returned));
        FunctionId(self.functions.len() - 1)
    }
}
