//! Makes each file of a library, and writes them once none would replace a file of the user's.

use std::path::Path;

use super::code::Code;
use super::options::BuildOptions;
use super::ownership::{check_replaceable, unwritable};
use super::{header, linking, manifest, names, periodic, python, rust};
use crate::base::context::Context;
use crate::base::diagnostic::{Diagnostic, Result, Severity, Sources};
use crate::base::replace::replace;
use crate::engine::periodic::Monitor;
use crate::ir::c::Dialect;
use crate::ir::{Format, Target};
use crate::ship::export::Export;
use crate::ship::script::Script;
use crate::ship::sizes::Sizes;

struct File {
    name: String,
    bytes: Vec<u8>,
}

impl File {
    fn new(name: String, bytes: impl Into<Vec<u8>>) -> Self {
        let bytes = bytes.into();
        Self { name, bytes }
    }
}

/// The files of a library, before they are written.
struct Compiled {
    files: Vec<File>,
    /// Why the shared library is not among them. The others are of use without it.
    unlinked: Option<String>,
}

struct Library<'a> {
    name: String,
    exports: Vec<Export>,
    sources: &'a Sources,
    /// `None` if it is written as C.
    target: Option<Target>,
    options: &'a BuildOptions,
}

/// Writes the library of a script, named for its file, and gives a summary.
pub fn build(
    context: &Context,
    script: &Script,
    file: &Path,
    options: &BuildOptions,
    warn: &mut dyn FnMut(&Diagnostic),
) -> Result<String> {
    let name = names::library(&file.file_stem().unwrap_or_default().to_string_lossy());
    let mut library = Library {
        target: options.target()?,
        exports: script.exports(&name, options.cells(), options.unit())?,
        name,
        sources: script.sources,
        options,
    };

    library.check()?;
    library.fit(context)?;
    for warning in library.warnings() {
        warn(&as_warning(warning));
    }

    let Compiled { files, unlinked } = library.compile(context)?;
    library.write(&files)?;
    if let Some(cause) = unlinked {
        warn(&as_warning(library.give_up_shared(&cause)));
    }

    Ok(library.summary(&files))
}

fn as_warning(diagnostic: Diagnostic) -> Diagnostic {
    Diagnostic {
        severity: Severity::Warning,
        ..diagnostic
    }
}

impl Library<'_> {
    fn check(&self) -> Result<()> {
        names::check(&self.name, &self.exports)?;

        let mut causes = self.exports.iter().flat_map(|export| &export.unstreamed);
        match causes.next() {
            Some(cause) if self.options.requires_streams => Err(cause.clone()),
            _ => Ok(()),
        }
    }

    /// Fits each export to the period or the rate, if one is given.
    fn fit(&mut self, context: &Context) -> Result<()> {
        for export in &mut self.exports {
            if let Some(options) = self.options.periodic {
                export.periodic = Some(Monitor::new(&export.routine, export.span, options)?);
                export.unprojected = None;
            }
            if let Some(rate) = self.options.rate {
                export.sizes = Some(Sizes::new(context, &export.routine, export.span, rate)?);
            }
        }
        Ok(())
    }

    fn warnings(&self) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        for export in &self.exports {
            let name = &export.name;
            if let Some(cause) = export.unprojected.clone() {
                let message = format!("`{name}` is exported with no projection: {}", cause.message);
                warnings.push(Diagnostic { message, ..cause });
            }

            let is_unsized = export.sizes.is_some_and(|sizes| sizes.state.is_none());
            if is_unsized && export.routine.stream.is_some() {
                let message = format!(
                    "`{name}` gets no `_state_bytes`, since its size rests on a parameter that has no range"
                );
                let hint = "give each parameter a range, or call `_state_size`";
                warnings.push(Diagnostic::warning(export.span, message).hint(hint));
            }
        }

        if names::is_standard(&self.name) {
            let message = format!(
                "`{}` is also the name of a standard C or Python library, so one will hide the other",
                self.name
            );
            warnings.push(Diagnostic::unplaced(message).hint("rename the script"));
        }
        warnings
    }

    fn compile(&self, context: &Context) -> Result<Compiled> {
        let Self {
            name,
            exports,
            sources,
            target,
            options,
        } = self;
        // The code and the Python module both hold its checksum, so the manifest comes first.
        let manifest = manifest::write(name, target.as_ref(), exports, sources);
        let code = Code {
            library: name,
            fingerprint: fingerprint(&manifest),
            exports,
        };
        let (header, dialect) = match options.periodic {
            Some(it) => (
                periodic::header(name, exports, it),
                Dialect::Small(it.precision),
            ),
            None => (header::write(name, exports), Dialect::Exact),
        };

        let mut compiled = Compiled {
            files: vec![File::new(format!("{name}.h"), header.as_str())],
            unlinked: None,
        };
        if let Some(target) = target {
            self.add_objects(context, &code, target, &mut compiled)?;
        } else {
            let source = code.in_c(context, &header, dialect);
            let source = source.map_err(|error| error.diagnostic(uncompiled))?;
            compiled.files.push(File::new(format!("{name}.c"), source));
        }

        let files = &mut compiled.files;
        if options.periodic.is_none() {
            let module = python::write(name, code.fingerprint, exports, sources);
            files.push(File::new(format!("{name}.py"), module));
        }
        let module = rust::write(name, code.fingerprint, exports);
        files.push(File::new(format!("{name}.rs"), module));
        files.push(File::new(format!("{name}.json"), manifest));
        Ok(compiled)
    }

    fn add_objects(
        &self,
        context: &Context,
        code: &Code,
        target: &Target,
        Compiled { files, unlinked }: &mut Compiled,
    ) -> Result<()> {
        let name = &self.name;
        let object = target
            .object(context, name, &code.module(context, target.machine())?)
            .map_err(|error| error.diagnostic(uncompiled))?;
        let archive = linking::archive(name, &object, target.format)
            .map_err(|error| uncompiled(error.to_string()))?;
        let shared = linking::shared(name, &object, target, self.options.linker.as_deref());

        files.push(File::new(linking::object_name(name), object));
        files.push(File::new(format!("lib{name}.a"), archive));
        match shared {
            Ok(bytes) => files.push(File::new(linking::shared_name(name), bytes)),
            Err(cause) => *unlinked = Some(cause.to_string()),
        }
        Ok(())
    }

    fn write(&self, files: &[File]) -> Result<()> {
        let out = &self.options.out;

        // The shared library counts even if it was not linked, since an earlier one is then removed.
        let shared = linking::shared_name(&self.name);
        let shared = self.target.as_ref().map(|_| &shared);
        for name in files.iter().map(|file| &file.name).chain(shared) {
            check_replaceable(&out.join(name), &self.name)?;
        }

        std::fs::create_dir_all(out).map_err(|error| unwritable(out, error))?;
        for File { name, bytes } in files {
            let path = out.join(name);
            let written = replace(&path, |file| file.write_all(bytes));
            written.map_err(|error| unwritable(&path, error))?;
        }
        Ok(())
    }

    /// Removes any earlier shared library, and says why there is none.
    fn give_up_shared(&self, cause: &str) -> Diagnostic {
        // Beside the new header and module, an earlier one would give wrong answers.
        let shared = linking::shared_name(&self.name);
        let removal = match std::fs::remove_file(self.options.out.join(&shared)) {
            Ok(()) => ", and the earlier one is removed",
            Err(_) => "",
        };

        let advice = match self.target.as_ref().map(|target| target.format) {
            Some(Format::Coff) => "link the object into your own program or DLL",
            _ => "for Python, install a C compiler for the target or name one with `--linker`",
        };
        Diagnostic::unplaced(format!("{shared} is not written{removal}: {cause}"))
            .hint(format!("the other files are complete; {advice}"))
    }

    fn summary(&self, files: &[File]) -> String {
        let mut summary = String::new();
        for export in &self.exports {
            let mut functions = export.functions();
            // Those that give a size only serve the others.
            functions.retain(|function| !function.ends_with("_size"));
            summary += &format!("{}: {}", export.name, functions.join(", "));
            if let Some(bytes) = export.state_bytes() {
                summary += &format!(", with a state of {bytes} bytes");
            }
            summary += "\n";

            if let Some(cause) = &export.unstreamed {
                summary += &format!("  {}\n", manifest::reason(cause, self.sources));
            }
        }

        let names: Vec<&str> = files.iter().map(|file| file.name.as_str()).collect();
        let out = self.options.out.display();
        let machine = self
            .target
            .as_ref()
            .map_or("any C99 compiler", |it| it.triple);
        summary += &format!("wrote {} in {out}, for {machine}\n", names.join(", "));

        if (self.target.as_ref()).is_some_and(|it| it.format == Format::MachO) {
            summary += "objects for macOS are not run in stlc's own tests; `--emit c` writes C for Apple's compiler\n";
        }
        if self.target.is_none() && self.options.periodic.is_none() {
            let name = &self.name;
            let shared = linking::shared_name(name);
            summary += &format!(
                "before Python imports it, run there: cc -O2 -shared -fPIC {name}.c -o {shared} -lm\n"
            );
        }
        summary
    }
}

/// Tells one build of a script from another.
fn fingerprint(manifest: &str) -> u32 {
    let mut checksum = flate2::Crc::new();
    checksum.update(manifest.as_bytes());

    // C gets it as an `int`, which must not be negative.
    checksum.sum() >> 1
}

fn uncompiled(reason: String) -> Diagnostic {
    Diagnostic::unplaced(format!("cannot compile the library: {reason}"))
}
