//! The product as its users meet it: scripts and data in, text and JSON out.
//!
//! There is a module for each layer of `src/` that users can see into, and one for the repository
//! itself. They are one program, so a change to the library is linked once.

mod project;

mod data {
    mod arrays;
    mod batches;
    mod files;
    mod large;
    mod logs;
    mod long;
    mod numbers;
    mod parquet;
    mod saving;
    mod signals;
}

mod engine {
    mod campaigns;
    mod evidence;
    mod explaining;
    mod linear;
    mod search;
    mod space;
}

mod mining {
    mod behaviours;
    mod clustering;
    mod tables;
}

mod stochastic {
    mod abstracting;
    mod dynamics;
    mod expectations;
    mod fields;
    mod inferring;
    mod large;
    mod leaping;
    mod model_files;
    mod model_language;
    mod policies;
    mod rare_events;
    mod rewards;
    mod sbml;
    mod simulating;
    mod surfaces;
}

mod render {
    mod pictures;
    mod signals;
}

mod ship {
    mod building;
    mod built;
    mod c_libraries;
    mod firmware;
    mod lines;
    mod python_inputs;
    mod python_module;
    mod rust_binding;
    mod systems;
    mod watch;
}

mod language {
    mod declarations;
    mod importing;
    mod meaning;
    mod mistakes;
    mod stdlib;
    mod units;
}

mod frontends {
    mod api;
    mod command_line;
    mod explore;
    #[cfg(unix)]
    mod falsify;
    mod formatting;
    #[cfg(target_os = "linux")]
    mod limits;
    #[cfg(unix)]
    mod overwriting;
    #[cfg(unix)]
    mod repl;
    mod testing;
}

mod repository {
    mod examples;
    mod imports;
    mod layers;
    mod manual;
    mod surface;
}
