//! A process group that does not outlive stlc.
//!
//! A simulator needs a group of its own, so that all that it starts can be killed. But then a signal
//! that ends stlc, such as a CI server's, does not reach it. So the group's leader is a shell that
//! waits on a pipe from stlc, and kills the group when the pipe closes.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;

/// To drop it is to kill all that is in it.
pub struct Group {
    leader: Child,
}

impl Group {
    /// A new group, in which the command will start.
    pub fn around(command: &mut Command) -> io::Result<Self> {
        let leader = Command::new("/bin/sh")
            .args(["-c", "read line; kill -s KILL 0"])
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()
            .map_err(|error| io::Error::other(format!("/bin/sh must watch over it: {error}")))?;

        command.process_group(leader.id().cast_signed());
        Ok(Self { leader })
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        // These fail only if all has ended already.
        let id = Pid::from_raw(self.leader.id().cast_signed());
        _ = killpg(id, Signal::SIGKILL);
        _ = self.leader.wait();
    }
}
