//! The tables by which a debugger, a profiler or an exception finds its way up through our frames.
//!
//! ELF has `.eh_frame`, and Windows `.pdata` and `.xdata`. Apple's tools follow the frame pointers,
//! which every function keeps.

use cranelift::codegen::gimli::write::{Address, EhFrame, EndianVec, FrameTable};
use cranelift::codegen::gimli::{LittleEndian, constants};
use cranelift::codegen::isa::TargetIsa;
use cranelift::codegen::isa::unwind::{UnwindInfo, UnwindInst};
use cranelift::codegen::{CompiledCode, RegClass};
use cranelift::module::FuncId;
use cranelift_object::ObjectProduct;
use cranelift_object::object::write::{Relocation, SectionId, StandardSection, SymbolId};
use cranelift_object::object::{RelocationEncoding, RelocationFlags, RelocationKind, SectionKind};

use crate::ir::error::CompileError;

/// Where a 32-bit field of some table points to.
struct Reference {
    symbol: SymbolId,
    offset: u64,
}

impl Reference {
    /// It goes by the section, since another library may stand in for an exported symbol.
    fn to_function(product: &mut ObjectProduct, function: FuncId) -> Self {
        let own = product.function_symbol(function);
        let found = product.object.symbol_section_and_offset(own);
        let (symbol, offset) = found.expect("the function has been defined");
        Self { symbol, offset }
    }

    fn place(
        &self,
        product: &mut ObjectProduct,
        section: SectionId,
        offset: u64,
        kind: RelocationKind,
    ) -> Result<(), CompileError> {
        let relocation = Relocation {
            offset,
            symbol: self.symbol,
            addend: self.offset as i64,
            flags: RelocationFlags::Generic {
                kind,
                encoding: RelocationEncoding::Generic,
                size: 32,
            },
        };
        let outcome = product.object.add_relocation(section, relocation);
        outcome.map_err(CompileError::refused)
    }
}

pub fn add_eh_frame(
    product: &mut ObjectProduct,
    isa: &dyn TargetIsa,
    functions: &[(FuncId, CompiledCode)],
) -> Result<(), CompileError> {
    let mut common = isa.create_systemv_cie().expect("every ELF target has one");
    // An absolute address would need the loader to write into a section that is read-only.
    common.fde_address_encoding = constants::DW_EH_PE_pcrel | constants::DW_EH_PE_sdata4;
    let mut table = FrameTable::default();
    let common = table.add_cie(common);

    let mut described = Vec::new();
    for (function, code) in functions {
        let info = code.create_unwind_info(isa);
        if let Some(UnwindInfo::SystemV(info)) = info.map_err(CompileError::refused)? {
            table.add_fde(common, info.to_fde(Address::Constant(0)));
            described.push(*function);
        }
    }

    let mut writer = EhFrame(EndianVec::new(LittleEndian));
    let written = table.write_eh_frame(&mut writer);
    written.map_err(CompileError::refused)?;
    let bytes = writer.0.into_vec();
    let section = product.object.section_id(StandardSection::EhFrame);
    product.object.append_section_data(section, &bytes, 8);

    // Each entry starts with its length. After the common one, the third word is a function's address.
    let mut entry = 0;
    for function in described {
        let length = bytes[entry..].first_chunk().expect("an entry has a length");
        entry += 4 + u32::from_le_bytes(*length) as usize;

        let start = Reference::to_function(product, function);
        start.place(product, section, entry as u64 + 8, RelocationKind::Relative)?;
    }
    Ok(())
}

pub fn add_windows_tables(
    product: &mut ObjectProduct,
    functions: &[(FuncId, CompiledCode)],
) -> Result<(), CompileError> {
    let object = &mut product.object;
    let prologues = object.add_section(Vec::new(), ".xdata".into(), SectionKind::ReadOnlyData);
    let ranges = object.add_section(Vec::new(), ".pdata".into(), SectionKind::ReadOnlyData);

    for (function, code) in functions {
        let bytes = windows_prologue(&code.buffer.unwind_info)?;
        let prologue = Reference {
            symbol: product.object.section_symbol(prologues),
            offset: product.object.append_section_data(prologues, &bytes, 4),
        };
        let start = Reference::to_function(product, *function);
        let end = Reference {
            offset: start.offset + u64::from(code.buffer.total_size()),
            ..start
        };

        for reference in [start, end, prologue] {
            let field = product.object.append_section_data(ranges, &[0; 4], 4);
            reference.place(product, ranges, field, RelocationKind::ImageOffset)?;
        }
    }
    Ok(())
}

/// What a step of a prologue does, as Microsoft's "x64 exception handling" numbers it.
#[derive(Clone, Copy)]
enum Operation {
    Push = 0,
    AllocateLarge = 1,
    SetFramePointer = 3,
    SaveInteger = 4,
    SaveVector = 8,
}

const VERSION: u8 = 1;
const RBP: u8 = 5;
/// Those of `mov rbp, rsp`.
const MOVE_BYTES: u32 = 3;

/// An `UNWIND_INFO`. Cranelift's own counts the places of saved registers in the wrong units.
///
/// ```text
/// push rbp; mov rbp, rsp       the saved registers lie just below rbp, and are found from it,
/// sub rsp, frame               so the rest of the frame needs no code
/// mov [rsp + ..], rbx ...
/// ```
fn windows_prologue(steps: &[(u32, UnwindInst)]) -> Result<Vec<u8>, CompileError> {
    let mut codes: Vec<Vec<u8>> = Vec::new();
    let mut frame_set_at = 0;
    let mut saved_bytes = 0;

    for (end, step) in steps {
        match *step {
            UnwindInst::PushFrameRegs { .. } => {
                codes.push(code(*end, Operation::Push, RBP, None)?);
                frame_set_at = end + MOVE_BYTES;
            }
            UnwindInst::DefineNewFrame {
                offset_downward_to_clobbers,
                ..
            } => {
                // The unwinder puts rsp this far below rbp, and must then be led back up.
                saved_bytes = offset_downward_to_clobbers;
                if saved_bytes > 0 {
                    let words = Some(saved_bytes / 8);
                    codes.push(code(frame_set_at, Operation::AllocateLarge, 0, words)?);
                }
                codes.push(code(frame_set_at, Operation::SetFramePointer, 0, None)?);
            }
            UnwindInst::SaveReg {
                clobber_offset,
                reg,
            } => {
                let (operation, size) = match reg.class() {
                    RegClass::Int => (Operation::SaveInteger, 8),
                    RegClass::Float | RegClass::Vector => (Operation::SaveVector, 16),
                };
                codes.push(code(
                    *end,
                    operation,
                    reg.hw_enc(),
                    Some(clobber_offset / size),
                )?);
            }
            _ => return Err(CompileError::refused("a prologue has an unknown step")),
        }
    }

    let length = codes.last().map_or(0, |last| last[0]);
    let slots: Vec<u8> = codes.into_iter().rev().flatten().collect();
    // Sixteen bytes count as one, in the upper half of the byte.
    let frame = u8::try_from(saved_bytes).map_err(CompileError::refused)? | RBP;

    let mut bytes = vec![VERSION, length, (slots.len() / 2) as u8, frame];
    bytes.extend(slots);
    bytes.resize(bytes.len().next_multiple_of(4), 0);
    Ok(bytes)
}

/// The code of an instruction that ends so far into the prologue.
fn code(
    end: u32,
    operation: Operation,
    register: u8,
    operand: Option<u32>,
) -> Result<Vec<u8>, CompileError> {
    let end = u8::try_from(end).map_err(CompileError::refused)?;
    let mut bytes = vec![end, register << 4 | operation as u8];
    bytes.extend(operand.into_iter().flat_map(|it| (it as u16).to_le_bytes()));
    Ok(bytes)
}
