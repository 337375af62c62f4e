//! Makes each file of a library, and writes them once none would replace a file of the user's.

use std::path::{Path, PathBuf};

use super::ownership::{check_replaceable, unwritable};
use super::{header, linking, manifest, names, python};
use crate::base::context::Context;
use crate::base::diagnostic::{Diagnostic, Result, Severity, Sources};
use crate::base::replace::replace;
use crate::engine::export::{self, Cells};
use crate::ir::{Format, Target};
use crate::logic::{TimeUnit, Timescale};
use crate::ship::export::Export;
use crate::ship::script::Script;
use crate::ship::units::Unit;

pub struct BuildOptions {
    /// The folder to write into.
    pub out: PathBuf,
    /// An architecture or a whole triple. `None` is this machine.
    pub target: Option<String>,
    /// One of `Target::CPUS`.
    pub cpu: String,
    pub linker: Option<PathBuf>,
    /// Whether a formula or a template that cannot be streamed is an error.
    pub requires_streams: bool,
    /// With this NaN is an empty cell, and a signal is unknown from so long after each sample.
    pub max_gap: Option<f64>,
    /// What the times that callers pass count in.
    pub time_unit: Option<TimeUnit>,
}

impl BuildOptions {
    pub fn target(&self) -> Result<Target> {
        Target::new(self.target.as_deref(), &self.cpu)
            .map_err(|error| Diagnostic::unplaced(error.to_string()))
    }

    fn unit(&self) -> Unit {
        let hint = "say what they count in, as in `stlc build --time-unit s`";
        Unit::new(self.time_unit.map(Timescale::from), hint)
    }

    fn cells(&self) -> Cells {
        match self.max_gap {
            Some(max_gap) => Cells::Sparse { max_gap },
            None => Cells::Full,
        }
    }
}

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
    target: Target,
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
    let library = Library {
        target: options.target()?,
        exports: script.exports(&name, options.cells(), options.unit())?,
        name,
        sources: script.sources,
        options,
    };

    library.check()?;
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

    fn warnings(&self) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        for Export {
            name, unprojected, ..
        } in &self.exports
        {
            if let Some(cause) = unprojected.clone() {
                let message = format!("`{name}` is exported with no projection: {}", cause.message);
                warnings.push(Diagnostic { message, ..cause });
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
        // The object and the Python module both hold its checksum, so the manifest comes first.
        let manifest = manifest::write(name, target, exports, sources);
        let fingerprint = fingerprint(&manifest);

        let routines = exports.iter().map(|export| &export.routine);
        let object = export::object(context, target, name, fingerprint, routines)
            .map_err(|error| error.diagnostic(uncompiled))?;
        let archive = linking::archive(name, &object, target.format)
            .map_err(|error| uncompiled(error.to_string()))?;
        let shared = linking::shared(name, &object, target, options.linker.as_deref());

        let mut files = vec![
            File::new(format!("{name}.h"), header::write(name, exports)),
            File::new(linking::object_name(name), object),
            File::new(format!("lib{name}.a"), archive),
        ];
        let mut unlinked = None;
        match shared {
            Ok(bytes) => files.push(File::new(linking::shared_name(name), bytes)),
            Err(cause) => unlinked = Some(cause.to_string()),
        }

        let module = python::write(name, fingerprint, exports, sources);
        files.push(File::new(format!("{name}.py"), module));
        files.push(File::new(format!("{name}.json"), manifest));
        Ok(Compiled { files, unlinked })
    }

    fn write(&self, files: &[File]) -> Result<()> {
        let out = &self.options.out;

        // The shared library counts even if it was not linked, since an earlier one is then removed.
        let shared = linking::shared_name(&self.name);
        for name in files.iter().map(|file| &file.name).chain([&shared]) {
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

        let advice = match self.target.format {
            Format::Coff => "link the object into your own program or DLL",
            Format::Elf | Format::MachO => {
                "for Python, install a C compiler for the target or name one with `--linker`"
            }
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
            summary += &format!("{}: {}\n", export.name, functions.join(", "));

            if let Some(cause) = &export.unstreamed {
                summary += &format!("  {}\n", manifest::reason(cause, self.sources));
            }
        }

        let names: Vec<&str> = files.iter().map(|file| file.name.as_str()).collect();
        let out = self.options.out.display();
        format!(
            "{summary}wrote {} in {out}, for {}\n",
            names.join(", "),
            self.target.triple
        )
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
