//! Objects keep the rules of the systems that they are for.

use crate::assert_has;
use crate::project::{Project, read_from_repository};

const TEMPLATE: &str = "signal x: real\n\
    template p(a in [0, 4] by 0.5, w in [0, 3] by 1) = G F[0, w] x > a\nexport p\n";

fn built_for(target: &str, script: &str) -> Project {
    let project = Project::new(&[("f.stlc", script)]);
    let outcome = project.stlc(&["build", "f.stlc", "--out", "out", "--target", target]);
    assert_eq!(outcome.status, 0, "{}", outcome.err);
    project
}

#[test]
#[ignore = "needs wine and mingw-w64"]
fn windows_unwinds_from_every_instruction_and_no_page_is_skipped() {
    // So many windows make a frame of more than a page.
    let windows = Vec::from_iter((1..=70).map(|it| format!("F[0, {it}] x > -{it}")));
    let wide = format!("let wide = G ({})\nexport wide\n", windows.join(" and "));
    let project = built_for("x86_64-pc-windows-msvc", &format!("{TEMPLATE}{wide}"));
    project.write("main.c", &read_from_repository("tests/consumers/windows.c"));
    project.shell(
        "x86_64-w64-mingw32-gcc -O1 -Wall -Wextra -Werror -Iout main.c out/libf.a -o main.exe",
    );

    // Wine gets a folder of its own, installs nothing into it, and is waited for before that goes.
    let printed = project.shell(
        "export WINEPREFIX=\"$PWD/wine\" WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe=' DISPLAY=; \
         wine main.exe; wineserver --wait",
    );
    assert_eq!(
        printed.replace('\r', ""),
        "monitor: 0 1 1\nstream: 0 1 1\nproject: 0 0 2.5 3\nwide: 0\nmany steps, over a page deep\n"
    );
}

/// Its `exp` stands in for libm's, and looks up the stack for `main`.
const BACKTRACE: &str = r#"
#include <stdio.h>
#include <string.h>
#include <unwind.h>
#include "f.h"

int main(void);
static int has_reached_main;

static _Unwind_Reason_Code visit(struct _Unwind_Context *frame, void *unused) {
    (void)unused;
    has_reached_main |= _Unwind_GetRegionStart(frame) == (_Unwind_Ptr)main;
    return _URC_NO_REASON;
}

double exp(double x) {
    _Unwind_Backtrace(visit, NULL);
    return x;
}

int main(void) {
    static char workspace[1 << 20];
    const double times[] = {0, 1}, *signals[] = {times};
    double robustness;
    int holds;
    f_p_monitor(times, signals, 2, NULL, workspace, sizeof workspace, &holds, &robustness);
    return puts(has_reached_main ? "main" : "lost") < 0;
}
"#;

#[test]
#[cfg(target_os = "linux")]
fn linux_unwinds_through_a_monitor_and_keeps_its_stack_from_running() {
    let project = Project::built("signal x: real\nlet p = G exp(x) < 3\nexport p\n", &[]);
    project.write("main.c", BACKTRACE);

    for library in ["out/libf.a -Wl,--gc-sections", "-Lout -lf -Wl,-rpath,out"] {
        let link = format!("cc -fno-builtin -Iout main.c {library} -Wl,--fatal-warnings -o main");
        assert_eq!(project.shell(&format!("{link} && ./main")), "main\n");
    }

    for file in ["main", "out/libf.so"] {
        let stack = project.shell(&format!("readelf -lW {file} | grep GNU_STACK"));
        assert_has!(stack, " RW ");
    }
}

#[test]
fn an_object_for_apple_names_its_oldest_system() {
    for (target, [major, minor]) in [("aarch64", [11, 0]), ("x86_64", [10, 12])] {
        let project = built_for(&format!("{target}-apple-darwin"), TEMPLATE);
        let object = std::fs::read(project.path("out/f.o")).unwrap();

        // `LC_BUILD_VERSION`, its size, `PLATFORM_MACOS`, and the version.
        let command = [0x32, 24, 1, major << 16 | minor << 8].map(u32::to_le_bytes);
        assert!(
            object
                .windows(16)
                .any(|bytes| bytes == command.as_flattened())
        );
    }
}
