use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut lalrpop = lalrpop::Configuration::new();
    lalrpop.set_out_dir(&out);

    println!("cargo:rerun-if-changed=grammar");
    lalrpop.process_file("grammar/stlc.lalrpop")?;
    lalrpop.process_file("grammar/imported.lalrpop")?;

    // One grammar cannot import another, so the rules that these share are appended to each.
    let expressions = fs::read_to_string("grammar/model_expressions.lalrpop")?;
    for name in ["prism.lalrpop", "biopepa.lalrpop"] {
        let own = fs::read_to_string(format!("grammar/{name}"))?;
        fs::write(out.join(name), own + &expressions)?;
        lalrpop.process_file(out.join(name))?;
    }
    Ok(())
}
