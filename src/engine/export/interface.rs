//! Exports the functions of one routine under its name, and keeps the list of them.

use super::abi::{Exported, Status};
use super::routine::Routine;
use crate::ir::{Code, Int, Module, Operand, Type};

/// The functions that have been exported so far.
pub struct Interface<'m> {
    module: &'m mut Module,
    routine: &'m Routine,
    pub functions: Vec<Exported>,
}

impl<'m> Interface<'m> {
    pub fn new(module: &'m mut Module, routine: &'m Routine) -> Self {
        Self {
            module,
            routine,
            functions: Vec::new(),
        }
    }

    pub fn add(
        &mut self,
        name: &'static str,
        parameters: &[Type],
        result: Type,
        write: impl for<'a> FnOnce(&'a Code) -> Int<'a>,
    ) {
        let symbol = self.routine.name(name);
        let id = self.module.export(&symbol, parameters, result, write);
        self.functions.push(Exported { name, id });
    }

    /// One that gives `STLC_OK`, unless it has returned with another status.
    pub fn add_call(&mut self, name: &'static str, parameters: &[Type], write: impl FnOnce(&Code)) {
        self.add(name, parameters, Type::CInt, |code| {
            write(code);
            Status::Ok.int(code)
        });
    }
}
