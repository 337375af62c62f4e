//! The machines that code can be written for, and object files.

use std::env::consts::{ARCH, OS};
use std::error::Error;

use cranelift::module::default_libcall_names;
use cranelift::prelude::isa::{self, OwnedTargetIsa};
use cranelift::prelude::{Configurable, settings};
use cranelift_object::object::macho::PLATFORM_MACOS;
use cranelift_object::object::write::MachOBuildVersion;
use cranelift_object::{ObjectBuilder, ObjectModule};

use super::link::{Linker, MACHINE, Placement, flags};
use super::unwind;
use crate::base::context::Context;
use crate::ir::error::CompileError;
use crate::ir::machine::Machine;
use crate::ir::module::Module;

/// A kind of object file.
#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Elf,
    MachO,
    Coff,
}

pub struct Target {
    isa: OwnedTargetIsa,
    pub triple: &'static str,
    pub format: Format,
    pub cpu: String,
    pub is_host: bool,
}

#[derive(Clone, Copy)]
struct Platform {
    triple: &'static str,
    /// As `std::env::consts::OS` spells it.
    system: &'static str,
    format: Format,
}

const PLATFORMS: [Platform; 6] = [
    Platform::new("x86_64-unknown-linux-gnu", "linux", Format::Elf),
    Platform::new("aarch64-unknown-linux-gnu", "linux", Format::Elf),
    Platform::new("x86_64-apple-darwin", "macos", Format::MachO),
    Platform::new("aarch64-apple-darwin", "macos", Format::MachO),
    Platform::new("x86_64-pc-windows-msvc", "windows", Format::Coff),
    Platform::new("x86_64-pc-windows-gnu", "windows", Format::Coff),
];

impl Platform {
    const fn new(triple: &'static str, system: &'static str, format: Format) -> Self {
        Self {
            triple,
            system,
            format,
        }
    }

    fn named(given: &str) -> Result<Self, String> {
        // Each architecture has a second spelling in common use.
        let name = given
            .replace("x86-64", "x86_64")
            .replace("arm64", "aarch64");
        let found = PLATFORMS.into_iter().find(|platform| {
            name == platform.triple
                || name == platform.triple.replace("-unknown", "")
                || platform.is_this_system_on(&name)
        });

        found.ok_or_else(|| {
            let known = PLATFORMS.map(|platform| platform.triple).join(", ");
            format!("there is no target `{given}`; the targets are {known}")
        })
    }

    fn is_this_system_on(self, architecture: &str) -> bool {
        self.system == OS && self.triple.split('-').next() == Some(architecture)
    }
}

impl Target {
    pub const CPUS: [&str; 5] = ["baseline", "native", "x86-64-v2", "x86-64-v3", "x86-64-v4"];

    /// With no name it is this machine, and an architecture alone means this operating system.
    pub fn new(name: Option<&str>, cpu: &str) -> Result<Self, Box<dyn Error>> {
        let platform = Platform::named(name.unwrap_or(ARCH))?;
        let Platform { triple, format, .. } = platform;
        let is_host = platform.is_this_system_on(ARCH);

        let mut builder = isa::lookup_by_name(triple)?;
        match cpu {
            "baseline" => {}
            "native" if is_host => cranelift::native::infer_native_flags(&mut builder)?,
            level => builder
                .enable(level)
                .map_err(|_| format!("`--cpu {cpu}` does not go with the target {triple}"))?,
        }

        // Windows relocates a library as it loads it, and has no global offset table.
        let placement = match format {
            Format::Elf | Format::MachO => Placement::PositionIndependent,
            Format::Coff => Placement::Relocated,
        };
        let mut flags = flags(placement)?;
        // Apple requires them, and elsewhere they serve profilers.
        flags.enable("preserve_frame_pointers")?;

        Ok(Self {
            isa: builder.finish(settings::Flags::new(flags))?,
            triple,
            format,
            cpu: cpu.into(),
            is_host,
        })
    }

    /// What to write a module for.
    pub fn machine(&self) -> Machine {
        MACHINE
    }

    /// The bytes of an object file.
    pub fn object(
        &self,
        context: &Context,
        library: &str,
        module: &Module,
    ) -> Result<Vec<u8>, CompileError> {
        let builder = ObjectBuilder::new(self.isa.clone(), library, default_libcall_names());
        let mut builder = builder.map_err(CompileError::refused)?;
        // A linker can then drop the functions that a program never calls.
        builder.per_function_section(self.format == Format::Elf);

        let mut output = ObjectModule::new(builder);
        // The process's cache holds code for this processor, which need not be the target's.
        let functions = Linker::new(module, &mut output)?.compile_afresh(context)?;
        let mut product = output.finish();

        match self.format {
            Format::Elf => unwind::add_eh_frame(&mut product, &*self.isa, &functions)?,
            Format::Coff => unwind::add_windows_tables(&mut product, &functions)?,
            Format::MachO => product.object.set_macho_build_version(self.oldest_macos()),
        }
        product.emit().map_err(CompileError::refused)
    }

    /// Apple's linker wants to know the oldest system that an object is for.
    fn oldest_macos(&self) -> MachOBuildVersion {
        let mut version = MachOBuildVersion::default();
        version.platform = PLATFORM_MACOS;
        version.minos = match self.triple.starts_with("aarch64") {
            true => 11 << 16,
            false => 10 << 16 | 12 << 8,
        };
        version
    }
}
