//! The `kuzure` command. It converts arguments, calls the library and prints.
//!
//! This library exists so that the Python package can install the command too. It promises nothing.

mod assemble;
mod check;
mod clock;
mod collapse;
mod diffusion;
mod flags;
mod info;
mod lab;
mod model;
mod play;
mod progress;
mod repair;
mod run;

use std::ffi::OsString;
use std::io::{self, Write};

use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;

use progress::TerminalProgress;

const DOES_NOT_STAND: u8 = 1;
const BAD_INPUT: u8 = 2;

/// What shells report for a command that Ctrl-C ended.
const INTERRUPTED: u8 = 130;

const EXAMPLES: &str = "\
Examples:
  kuzure demo
  kuzure run pile -o pile.gif
  kuzure run house.vox --ball -o fall.mp4
  kuzure check house.schem -o stress.png
  kuzure lab -o lab
  kuzure assemble --text HELLO -o hello.gif
  kuzure clock

Exit status: 0 success, 1 the model does not stand, 2 bad input or usage, 130 interrupted.";

/// Rigid-body physics for stacks that stand and buildings that fall.
#[derive(Parser)]
#[command(name = "kuzure", version, after_help = EXAMPLES, arg_required_else_help = true)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Show the built-in castle un-falling, its stresses and its collapse, as demo.html and demo.gif
    Demo(collapse::Demo),
    /// Simulate a scene file, a built-in scene, or a voxel model as loose bricks
    Run(run::Run),
    /// Show why stacks sink, and how engines stop it
    Lab(lab::Lab),
    /// Describe a voxel file, or convert it
    Info(info::Info),
    /// Check whether a voxel model stands, and where it is weakest
    Check(check::Check),
    /// Make a voxel model sound, with few props or stronger blocks
    Repair(repair::Repair),
    /// Make falling debris land as text, an image, a voxel model or a scene
    Assemble(assemble::Assemble),
    /// Make falling debris land as the time, in the terminal or in files
    Clock(clock::Clock),
    /// Break what is overloaded in a voxel model, and let it fall
    Collapse(collapse::Collapse),
    /// Make pictures or glTF from a stored trajectory
    Play(play::Play),
    /// Print a script that completes commands and flags in a shell
    #[command(after_help = "Example:\n  source <(kuzure completions bash)")]
    Completions {
        #[arg(ignore_case = true)]
        shell: Shell,
    },
}

fn completions(shell: Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "kuzure", &mut script);
    String::from_utf8_lossy(&script).into()
}

/// Writes a line to standard error. Unlike `eprintln!`, it does not panic if that is closed.
fn print_to_stderr(line: impl std::fmt::Display) {
    let _ = writeln!(io::stderr(), "{}", printable(&line.to_string()));
}

/// Shows the control characters of a file's or a material's name, which a terminal would obey.
/// They are written as in JSON, so a report stays valid.
fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() && !matches!(character, '\n' | '\t') {
            shown += &format!("\\u{:04x}", u32::from(character));
        } else {
            shown.push(character);
        }
    }
    shown
}

/// Runs the command with these arguments, the first of which is its name, and returns its exit status.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let command = Cli::parse_from(arguments).command;
    let progress = TerminalProgress::start();
    let mut success = 0;
    let mut judged = |(text, stands): (String, bool)| {
        success = if stands { success } else { DOES_NOT_STAND };
        text
    };
    let result = match command {
        Command::Demo(demo) => demo.execute(&progress),
        Command::Run(run) => run.execute(&progress),
        Command::Lab(lab) => lab.execute(&progress),
        Command::Collapse(collapse) => collapse.execute(&progress),
        Command::Info(info) => info.execute(&progress),
        Command::Check(check) => check.execute(&progress).map(&mut judged),
        Command::Repair(repair) => repair.execute(&progress).map(&mut judged),
        Command::Assemble(assemble) => assemble.execute(&progress),
        Command::Clock(clock) => clock.execute(&progress),
        Command::Play(play) => play.execute(&progress),
        Command::Completions { shell } => Ok(completions(shell)),
    };
    drop(progress);
    let (message, status) = match result.map(|text| writeln!(io::stdout(), "{}", printable(&text)))
    {
        // A reader that closes the pipe early, such as `head`, is not an error.
        Ok(Err(error)) if error.kind() != io::ErrorKind::BrokenPipe => {
            (format!("error: cannot write to standard output: {error}"), BAD_INPUT)
        }
        Ok(_) => return success,
        Err(error) if error.is_cancelled() => {
            ("interrupted; nothing was written".into(), INTERRUPTED)
        }
        Err(error) => (format!("error: {error:#}"), BAD_INPUT),
    };
    print_to_stderr(message);
    status
}
