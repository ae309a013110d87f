//! Builds the workers, runs them in turn and prints the comparisons as Markdown.

mod cli;
mod command;
mod compile;
mod engine;
mod game;
mod measure;
mod rounds;
mod scenes;
mod speed;
mod stacks;
mod statics;
mod table;
mod unfall;
mod worker;

use std::process::ExitCode;

use clap::Parser;

use cli::{Cli, Comparison};

fn main() -> ExitCode {
    let cli = Cli::parse();
    let result = match cli.comparison.unwrap_or(Comparison::Speed(cli.speed)) {
        Comparison::Speed(options) => speed::compare(&options),
        Comparison::Stacks(options) => stacks::compare(&options),
        Comparison::Unfall(options) => unfall::compare(&options),
        Comparison::Statics(options) => statics::compare(&options),
        Comparison::Game(options) => game::compare(&options),
        Comparison::Models(options) => statics::models::compare(&options),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}
